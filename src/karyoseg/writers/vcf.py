"""Reported changes as VCF 4.4: one record a change and sample."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from karyoseg.calling.events import reported_events
from karyoseg.calling.tables import GAINS, LOSSES
from karyoseg.genome.builds import ASSEMBLY_NAMES, Genome
from karyoseg.genome.chromosomes import chromosome_order
from karyoseg.version import __version__
from karyoseg.writers.names import contig_name, percent_encoded

# Records times columns grows with the square of the samples. Larger runs get no sample columns,
# and lose nothing, as INFO always holds the sample and its copies.
MOST_SAMPLE_COLUMNS = 200
HIGHEST_QUALITY = 40
_ALLELES = {"DEL": "Loss", "DUP": "Gain", "CNV": "Copy-neutral loss of heterozygosity"}
_INFO = (
    ("IMPRECISE", "0", "Flag", "Imprecise structural variation"),
    ("END", "1", "Integer", "End position of the variant"),
    ("SVTYPE", "1", "String", "Type of structural variant"),
    ("SVLEN", "A", "Integer", "Length of structural variant"),
    ("SVCLAIM", "A", "String", "Claim made by the call: D for abundance"),
    ("CIPOS", ".", "Integer", "95% interval around POS"),
    ("CIEND", ".", "Integer", "95% interval around END"),
    ("SAMPLE", "1", "String", "The sample with this change"),
    ("CALL", "1", "String", "deep_loss, loss, cnloh, gain or amplification"),
    ("TCN", "1", "Integer", "Total copies in the cells with the change"),
    ("MCN", "1", "Integer", "Copies of the rarer allele in those cells"),
    ("CF", "1", "Float", "Share of the cells with the change, if below 1"),
    ("LOG2", "1", "Float", "Mean log2 ratio"),
    ("PROBES", "1", "Integer", "Probes in the change"),
    ("REGIONS", ".", "String", "Known regions that the change overlaps"),
)
_FORMAT = (
    ("GT", "1", "String", "Genotype"),
    ("CN", "1", "Float", "Total copy number"),
)


def write_vcf(path: Path, calls: pl.DataFrame, samples: pl.DataFrame, genome: Genome) -> None:
    names = samples["sample"].to_list() if len(samples) <= MOST_SAMPLE_COLUMNS else []
    columns = {name: index for index, name in enumerate(names)}
    chromosomes = sorted({*genome.lengths, *calls["chromosome"].unique()}, key=chromosome_order)
    contigs = {name: contig_name(name, genome) for name in chromosomes}
    order = pl.col("chromosome").cast(pl.Enum(chromosomes))
    events = reported_events(calls).sort(order, "start", "end", "sample")
    with path.open("w", encoding="utf-8", newline="\n") as vcf:
        vcf.writelines(f"{line}\n" for line in _header(genome, contigs, names))
        for event in events.iter_rows(named=True):
            record = f"{contigs[event['chromosome']]}\t{_site(event)}"
            if names:
                before = columns[event["sample"]]
                own = f"\t{_genotype(event)}:{event['copy_number']}"
                record += "\tGT:CN" + "\t./." * before + own + "\t./." * (len(names) - before - 1)
            vcf.write(record + "\n")


def _header(genome: Genome, contigs: dict[str, str], samples: list[str]) -> Iterator[str]:
    yield "##fileformat=VCFv4.4"
    yield f"##source=karyoseg {__version__}"
    if genome.build:
        yield f"##reference={ASSEMBLY_NAMES[genome.build]}"
    for name, contig in contigs.items():
        length = f",length={genome.lengths[name]}" if name in genome.lengths else ""
        yield f"##contig=<ID={contig}{length}>"
    for allele, meaning in _ALLELES.items():
        yield f'##ALT=<ID={allele},Description="{meaning}">'
    for section, fields in ("INFO", _INFO), ("FORMAT", _FORMAT):
        for key, number, kind, meaning in fields:
            yield f'##{section}=<ID={key},Number={number},Type={kind},Description="{meaning}">'
    columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"]
    if samples:
        columns += ["FORMAT", *(percent_encoded(name, r"^\s+$") for name in samples)]
    yield "\t".join(columns)


def _site(event: dict[str, Any]) -> str:
    """The columns from POS to INFO."""
    # POS is the base before the change, or the first base where there is none before.
    position = max(event["start"] - 1, 1)
    end = max(event["end"], position + 1)
    allele = "DEL" if event["call"] in LOSSES else "DUP" if event["call"] in GAINS else "CNV"
    fraction = event["cell_fraction"]
    info = {
        "END": end,
        "SVTYPE": allele,
        "SVLEN": end - position,
        "SVCLAIM": "D",
        "CIPOS": _interval(event["start_low"] - 1, event["start_high"] - 1, position),
        "CIEND": _interval(event["end_low"], event["end_high"], end),
        "SAMPLE": _info_text(event["sample"]),
        "CALL": event["call"],
        "TCN": event["copy_number"],
        "MCN": event["minor"],
        "CF": None if fraction is None else f"{fraction:.2f}",
        "LOG2": f"{event['log2']:.3f}",
        "PROBES": event["probes"],
        "REGIONS": ",".join(map(_info_text, event["regions"])) or None,
    }
    pairs = ";".join(f"{key}={value}" for key, value in info.items() if value is not None)
    error = max(1 - event["direction_probability"], 10 ** (-HIGHEST_QUALITY / 10))
    return (
        f"{position}\t.\tN\t<{allele}>\t{round(-10 * math.log10(error))}\tPASS\tIMPRECISE;{pairs}"
    )


def _interval(low: int, high: int, centre: int) -> str:
    return f"{min(max(low, 1) - centre, 0)},{max(high - centre, 0)}"


def _info_text(text: str) -> str:
    return percent_encoded(text, r"[\s%:;=,]|^\.$")


def _genotype(event: dict[str, Any]) -> str:
    """An allele is the reference if it has exactly one copy."""
    if event["expected_copies"] < 2:
        return "1"
    if event["copy_number"] < 2:
        return "0/1" if event["copy_number"] else "1/1"
    if event["minor"] is None:
        return "./1"
    return "0/1" if event["minor"] == 1 else "1/1"
