"""The figures in docs/cohorts.md: known peaks found, false peaks, and planted peaks.

python benchmarks/recurrence.py [--runs 200] [--data ../shared/data/files]
"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from karyoseg.cohort.api import analyse
from karyoseg.cohort.levels import levels_from_seg
from karyoseg.cohort.options import CohortOptions
from karyoseg.genome.builds import Genome, load_genome
from karyoseg.genome.chromosomes import AUTOSOMES
from karyoseg.genome.regions import parse_region
from karyoseg.pipeline.annotation import resolve_genome
from karyoseg.readers.seg import SEG_SCHEMA, read_seg

HG19 = load_genome("hg19", genes=False)
PROBE_SPACING = 10_000
PLANTED = "3", 60_000_000
Cohorts = Callable[[np.random.Generator], pl.DataFrame]


def peaks_of(segments: pl.DataFrame, genome: Genome) -> pl.DataFrame:
    options = CohortOptions()
    return analyse(levels_from_seg(segments, genome, {}, options), genome, {}, options).peaks


def overlapping(peaks: pl.DataFrame, direction: str, chromosome: str, start: int, end: int):
    return peaks.filter(
        pl.col("start") <= end, pl.col("end") >= start, direction=direction, chromosome=chromosome
    )


def glioma_peaks(segments: pl.DataFrame, genome: Genome) -> None:
    peaks = peaks_of(segments, genome)
    print(f"Glioma: {peaks.height} peaks, {(peaks['q_value'] < 0.05).sum()} at q < 0.05")
    known = {"gain": "EGFR PDGFRA MDM4 MDM2 CDK4 MET", "loss": "CDKN2A PTEN CDKN2C RB1"}
    for direction, genes in known.items():
        for gene in genes.split():
            found = overlapping(peaks, direction, *parse_region(gene, genome)).head(1).to_dicts()
            text = [f"{(p['end'] - p['start']) / 1e6:.2f} Mb, q {p['q_value']:.1g}" for p in found]
            print(f"  {gene} {direction}:", *text or ["no peak"])


def leukaemia_peaks(segments: pl.DataFrame, lesions: Path) -> None:
    """One of GISTIC's peaks is recovered when one of ours overlaps its wide limits."""
    peaks = peaks_of(segments, HG19)
    theirs = pl.read_csv(lesions, separator="\t", infer_schema=False)[:, :6]
    rows = []
    for name, band, limits, _, _, q_value in theirs.iter_rows():
        if "CN values" not in name:
            direction = "gain" if name.startswith("Amp") else "loss"
            found = overlapping(peaks, direction, *parse_region(limits.split("(")[0], HG19))
            rows.append((direction, band.strip(), float(q_value), found["q_value"].min()))
    table = pl.DataFrame(rows, ["direction", "band", "GISTIC", "ours"], orient="row")
    with pl.Config(tbl_rows=-1):
        print(table)
    for level in (0.25, 0.05):
        both = table.filter(pl.max_horizontal("GISTIC", pl.col("ours").fill_null(1)) < level)
        print(
            f"Leukaemia, q < {level}: {both.height} of GISTIC's {(table['GISTIC'] < level).sum()}"
            f" recovered; we report {(peaks['q_value'] < level).sum()}"
        )


def rotated(segments: pl.DataFrame, genome: Genome, samples: int, rng: np.random.Generator):
    """Real samples, each turned by a random distance around the autosomes laid end to end."""
    borders = np.cumsum([0, *(genome.lengths[name] for name in AUTOSOMES)])
    real = segments.filter(pl.col("chromosome").is_in(AUTOSOMES)).with_columns(
        origin=pl.col("chromosome").replace_strict(AUTOSOMES, borders[:-1].tolist())
    )
    profiles = real.sort("origin", "start").partition_by("sample")
    parts = []
    for number in rng.permutation(len(profiles))[:samples]:
        own = profiles[number]
        starts = ((own["origin"] + own["start"]).to_numpy() + rng.integers(borders[-1])) % borders[
            -1
        ]
        order = np.argsort(starts)
        cuts = np.union1d(starts, borders)
        source = order[np.searchsorted(starts[order], cuts[:-1], "right") - 1]
        chromosome = np.searchsorted(borders, cuts[:-1], "right") - 1
        parts.append(
            own[source].with_columns(
                chromosome=pl.Series(AUTOSOMES).gather(chromosome),
                start=cuts[:-1] - borders[chromosome] + 1,
                end=cuts[1:] - borders[chromosome],
            )
        )
    return pl.concat(parts).drop("origin")


def generated(
    samples: int, rng: np.random.Generator, *, arms: bool = False, planted: int = 0
) -> pl.DataFrame:
    """Twenty changes a sample, of 0.1 to 30 Mb, on chromosomes drawn without regard to length.

    With `arms`, each arm is also gained or lost at a rate of its own, up to 60%, from up to
    3 Mb either side of the centromere. The first `planted` samples share a gain of 1 to 10 Mb.
    """
    rates = rng.uniform(-1, 1, HG19.arms.height) ** 3 * 0.6 * arms
    rows = []
    for sample in range(samples):
        events: dict[str, list] = {name: [] for name in HG19.lengths}
        for name in rng.choice(AUTOSOMES, 20):
            length = int(np.exp(rng.uniform(np.log(1e5), np.log(3e7))))
            start = rng.integers(1 - length, HG19.lengths[name])
            events[name].append((start, start + length, rng.choice([-1, 1]) * rng.uniform(0.2, 1)))
        parting = {name: at + rng.integers(-3e6, 3e6) for name, at in HG19.q_starts.items()}
        for (name, arm, _, end), rate in zip(HG19.arms.iter_rows(), rates, strict=True):
            if rng.random() < abs(rate):
                span = (1, parting[name]) if arm == "p" else (parting[name], end + 1)
                events[name].append((*span, np.sign(rate) * rng.uniform(0.2, 0.6)))
        if sample < planted:
            before, after = rng.integers(5e5, 5e6, 2)
            events[PLANTED[0]].append((PLANTED[1] - before, PLANTED[1] + after, 0.5))
        for name in AUTOSOMES:
            stop = HG19.lengths[name] + 1
            cuts = sorted({1, stop, *(int(e) for v in events[name] for e in v[:2] if 1 < e < stop)})
            for start, end in pairwise(cuts):
                level = sum(height for a, b, height in events[name] if a <= start < b)
                probes = (end - start) // PROBE_SPACING + 1
                rows.append(
                    (f"S{sample}", name, start, end - 1, probes, level + rng.normal(0, 0.02))
                )
    return pl.DataFrame(rows, SEG_SCHEMA, orient="row")


def false_peak_rate(label: str, cohorts: Cohorts, genome: Genome, runs: int) -> None:
    found = [peaks_of(cohorts(np.random.default_rng(seed)), genome) for seed in range(runs)]
    hits = sum((peaks["q_value"] < 0.05).any() for peaks in found)
    print(f"  {label}: {hits} of {runs} ({hits / runs:.1%})", flush=True)


def power(planted: int, runs: int) -> None:
    hits = 0
    for seed in range(runs):
        peaks = peaks_of(
            generated(50, np.random.default_rng(seed), arms=True, planted=planted), HG19
        )
        hits += (overlapping(peaks, "gain", *PLANTED, PLANTED[1])["q_value"] < 0.05).any()
    print(f"  in {planted} of 50 samples: {hits} of {runs}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument(
        "--data", type=Path, default=Path(__file__).parents[2] / "shared/data/files"
    )
    args = parser.parse_args()
    hg16 = resolve_genome("hg16", args.data / "annotation/genes.hg16.tsv.gz", None)
    glioma = read_seg(args.data / "segments/glioma.hg16.seg")
    leukaemia = read_seg(args.data / "segments/LAML_CBS_segments.tsv.gz")
    glioma_peaks(glioma, hg16)
    leukaemia_peaks(leukaemia, args.data / "segments/all_lesions.conf_99.txt")

    print("Cohorts without recurrence that have a peak at q < 0.05")
    runs, few = args.runs, max(1, args.runs // 5)
    false_peak_rate("100 gliomas, rotated", partial(rotated, glioma, hg16, 100), hg16, runs)
    false_peak_rate("the same, no build", partial(rotated, glioma, hg16, 100), Genome(), runs)
    false_peak_rate("191 leukaemias, rotated", partial(rotated, leukaemia, HG19, 191), HG19, runs)
    false_peak_rate("50 generated, arm events", partial(generated, 50, arms=True), HG19, runs)
    false_peak_rate("the same, no build", partial(generated, 50, arms=True), Genome(), runs)
    false_peak_rate("1,000 generated, arm events", partial(generated, 1000, arms=True), HG19, few)
    print("A planted gain found at q < 0.05")
    for planted in (5, 8, 12):
        power(planted, few)


if __name__ == "__main__":
    main()
