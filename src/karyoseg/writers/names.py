"""Users' names, as the line-based formats of other tools can hold them."""

import re

from karyoseg.genome.builds import Genome
from karyoseg.genome.chromosomes import HUMAN_CHROMOSOMES


def percent_encoded(text: str, unsafe: str) -> str:
    """`text` with control characters and those in the regular expression `unsafe` as `%XX`."""
    return re.sub(rf"[\x00-\x1f\x7f]|{unsafe}", lambda found: _encoded(found[0]), text)


def contig_name(chromosome: str, genome: Genome) -> str:
    """`chr7` on a human build, as browsers expect; else the input's own name."""
    if genome.build and chromosome in HUMAN_CHROMOSOMES:
        return f"chr{chromosome}"
    return percent_encoded(chromosome, r"[^0-9A-Za-z_.|-]")


def _encoded(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode())
