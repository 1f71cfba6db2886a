"""The CRP paper's simulated arrays, as CEL files on any genotyping chip."""

import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.evaluation.cel_files import write_cdf, write_cel
from karyoseg.evaluation.cel_model import Chip, design_chip, draw_person, hybridise
from karyoseg.evaluation.limits import check_range
from karyoseg.evaluation.truth import constant_runs
from karyoseg.genome.builds import load_genome
from karyoseg.genome.chromosomes import SEX_CHROMOSOMES
from karyoseg.profile import ProbeMap
from karyoseg.readers.cdf import ChipLayout, read_cdf
from karyoseg.readers.contents import Request
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.placement import locate

GENERATED_CHIP, GENERATED_SNPS = "Simulated10K", 10_000
SHORTEST_REGION, LONGEST_REGION = 4, 100
CHANGES = {"loss": -1, "gain": 1}
_SEG_COLUMNS = ("ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean")


def simulate_cel(
    folder: Path,
    *,
    cdf: Path | None = None,
    probes: Path | None = None,
    normals: int = 12,
    people: int = 3,
    snrs: Sequence[float] = (5, 2, 1.25),
    seed: int = 0,
) -> None:
    """Fill `folder` with normals/, tests/, annotation.tsv, samples.tsv and truth.seg.

    Each person has one region on each autosome, and an array with all of them lost and one with
    all of them gained at each signal-to-noise ratio. None of these people is among the normals.
    """
    check_range("--normals", normals, 0, 1000)
    check_range("--people", people, 1, 100)
    check_range("--seed", seed, 0)
    check_range("The number of --snrs", len(snrs), 1, 20)
    for snr in snrs:
        check_range("--snrs", snr, 0.1, 1000)
    if cdf is None:
        if probes is not None:
            raise KaryosegError("--probes places the SNPs of a chip. Give that chip's --cdf too.")
        cdf = folder / f"{GENERATED_CHIP}.cdf"
        write_cdf(cdf, [f"SNP_{number:05}" for number in range(GENERATED_SNPS)])
    rng = np.random.default_rng(seed)
    layout = read_cdf(cdf)
    chip = design_chip(layout, *_place(layout, probes, rng), rng)
    _annotation(chip).write_csv(folder / "annotation.tsv", separator="\t")
    sexes, truth = {}, []

    def write(kind: str, name: str, male: bool, cells: np.ndarray) -> None:
        (folder / kind).mkdir(exist_ok=True)
        write_cel(folder / kind / f"{name}.CEL", _chip_name(layout), cells)
        sexes[name] = "male" if male else "female"

    for index in range(normals):
        male = index % 2 == 1
        cells = hybridise(chip, *draw_person(chip, male, rng), rng)
        write("normals", f"normal{index + 1:02}", male, cells)
    for person in range(people):
        male = person % 2 == 1
        is_b, copies = draw_person(chip, male, rng)
        regions = _regions(chip.probes, rng)
        for snr, (change, step) in product(dict.fromkeys(snrs), CHANGES.items()):
            name = f"person{person + 1}_{change}_snr{snr:g}"
            cells = hybridise(chip, is_b, copies + step * regions, rng)
            # A scanner reports nothing below its floor.
            write("tests", name, male, np.maximum(rng.normal(cells, cells / snr), 1))
            levels = np.log2(1 + step * regions.sum(axis=0) / 2)
            truth.append(constant_runs(name, chip.probes, log2=levels))
    sheet = pl.DataFrame({"sample": list(sexes), "sex": list(sexes.values())})
    sheet.write_csv(folder / "samples.tsv", separator="\t")
    # A man's X has one copy and is no aberration, so only the autosomes are scored.
    segments = pl.concat(truth).filter(~pl.col("chromosome").is_in(SEX_CHROMOSOMES))
    segments.columns = list(_SEG_COLUMNS)
    segments.write_csv(folder / "truth.seg", separator="\t", float_precision=4)


def _place(
    layout: ChipLayout, table: Path | None, rng: np.random.Generator
) -> tuple[ProbeMap, np.ndarray]:
    """The probe map, and each probe's unit."""
    if not layout.is_snp.any():
        raise KaryosegError(f"{layout.path} has no SNPs. Give --cdf a genotyping chip's layout.")
    if table is not None:
        placement = locate(layout.names, Request(ReadOptions(probes=table)), layout.path)
        return placement.probes, placement.rows
    lengths = {name: size for name, size in load_genome("hg18").lengths.items() if name != "Y"}
    counts = rng.multinomial(
        len(layout.names), np.divide([*lengths.values()], sum(lengths.values()))
    )
    drawn = {
        name: np.sort(rng.choice(lengths[name], count, replace=False)) + 1
        for name, count in zip(lengths, counts, strict=True)
        if count
    }
    offsets = np.append(0, np.cumsum(counts[counts > 0]))
    probes = ProbeMap(tuple(drawn), offsets, np.concatenate([*drawn.values()]))
    return probes, rng.permutation(len(layout.names))


def _regions(probes: ProbeMap, rng: np.random.Generator) -> np.ndarray:
    """Two rows, one a parent, with 1 in one region of each autosome, at most half of it long."""
    regions = np.zeros((2, len(probes)))
    for name, rows in probes.slices():
        longest = min(LONGEST_REGION, (rows.stop - rows.start) // 2)
        if name not in SEX_CHROMOSOMES and longest >= SHORTEST_REGION:
            size = rng.integers(SHORTEST_REGION, longest + 1)
            start = rng.integers(rows.start, rows.stop - size + 1)
            regions[rng.integers(2), start : start + size] = 1
    return regions


def _annotation(chip: Chip) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "probe": chip.layout.names.gather(chip.units),
            "chromosome": chip.probes.chromosome_column(),
            "position": chip.probes.positions,
            "fragment_length": chip.fragment_lengths.astype(np.int64),
            "gc": chip.gc,
        }
    )


def _chip_name(layout: ChipLayout) -> str:
    """A CEL file's header ends the chip's name at a dot."""
    return re.split(r"\.|-xda", (*layout.chips, layout.path.name)[0])[0]
