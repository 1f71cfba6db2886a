"""From segments to copy numbers, alleles, purity, sex and quality."""
