"""The figures in docs/raw-arrays.md.

python benchmarks/raw_arrays.py [--data ../shared/data/files] [--seed 0]
python benchmarks/raw_arrays.py --scale    # a SNP 6.0-sized CEL file and reference
"""

import argparse
import resource
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from measure import best_seconds, heading, row

import karyoseg
from karyoseg.evaluation.cel_files import write_cel
from karyoseg.evaluation.cel_simulator import simulate_cel
from karyoseg.evaluation.metrics import score
from karyoseg.genome.builds import Genome
from karyoseg.intensities import Intensities
from karyoseg.normalisation.against import Against
from karyoseg.normalisation.api import Normaliser
from karyoseg.normalisation.building import make_reference
from karyoseg.normalisation.options import NormaliseOptions
from karyoseg.normalisation.ratios import array_patterns
from karyoseg.normalisation.regression import curve, remove_patterns
from karyoseg.normalisation.summaries import autosomal, block_means, block_starts, noise, spread
from karyoseg.profile import ProbeMap, Profile, SampleFacts
from karyoseg.readers.api import read_inputs
from karyoseg.readers.cel_file import read_cel
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.seg import read_seg
from karyoseg.readers.source import Source

METHODS = ("huang", "cnag", "auto")
SNRS = (5, 2, 1.25)
BLOCK = 25
LIBRARY = 12
KINDS, SIZES = ("intensities", "ratios"), (10, 100)


def arrays(*paths: Path, **options: object) -> list:
    files = read_inputs(paths, ReadOptions(**options), keep_names=True)
    return [sample for file in files for sample in file.samples]


def sds(values: np.ndarray, probes: ProbeMap) -> tuple[float, float]:
    """The autosomes' SD of one probe, from neighbours, and their robust SD of a block's mean."""
    starts, kept = block_starts(probes.offsets, BLOCK), autosomal(probes)
    return noise(values[kept]), spread(block_means(values, [starts])[0][kept[starts]])


def ratios(sample: Intensities | Profile, reference: object, method: str = "auto") -> Profile:
    return Against(reference, NormaliseOptions(ratios=method))(sample)[0]


def steps(sample: Intensities, reference: object) -> Iterator[tuple[str, np.ndarray]]:
    comparison = Against(reference, NormaliseOptions()).compare(sample)
    yield "log2 intensity", comparison.values
    yield "less the normals' mean", (values := comparison.values - comparison.centre)
    yield "and genotype", (values := values - comparison.genotype_effect)
    patterns = array_patterns(comparison)
    yield "and brightness and fragment length", remove_patterns(values, patterns, sample.probes)
    yield "and GC", remove_patterns(values, [*curve(comparison.gc), *patterns], sample.probes)
    yield "and the normals' patterns", ratios(sample, reference).log2


def report_steps(sets: dict[str, list[tuple]]) -> None:
    figures = defaultdict(list)
    for name, pairs in sets.items():
        for sample, reference in pairs:
            for step, values in steps(sample, reference):
                figures[step, name].append(sds(values, sample.probes))
    heading("step", *(f"{name}, {what}" for name in sets for what in ("probe", "block")))
    for step in dict.fromkeys(step for step, _ in figures):
        row(step, *(f"{sd:.3f}" for name in sets for sd in np.mean(figures[step, name], axis=0)))


def report_methods(sets: dict[str, list[tuple]]) -> None:
    """Methods compress ratios differently, so noise is set against the depth of the male X."""
    heading("--ratios", *(f"{name}, {what}" for name in sets for what in ("probe", "block")))
    for method in METHODS:
        cells = []
        for pairs in sets.values():
            profiles = [undosed(sample, reference, method) for sample, reference in pairs]
            x = np.array([level(p, "X") - level(p, *p.probes.chromosomes[:2]) for p in profiles])
            noises = np.mean([sds(p.log2, p.probes) for p in profiles], axis=0)
            cells += [f"{sd:.3f}" for sd in noises / -np.mean(x[x < x.min() / 2])]
        row(method, *cells)


def undosed(sample: Intensities, reference: object, method: str) -> Profile:
    """Huang's slope differs between references of one sex and of both, so it is taken out."""
    profile = ratios(sample, reference, method)
    slope = reference.record.huang_line[1] if method == "huang" else 1
    return replace(profile, log2=profile.log2 / slope)


def level(profile: Profile, *chromosomes: str) -> float:
    values = profile.log2[profile.probes.on(*chromosomes)]
    return float(np.nanmedian(values)) if np.isfinite(values).any() else np.nan


def report_hapmap(pairs: list[tuple]) -> None:
    heading("array", "21", "22", "X", "Y", "SD of heterozygous BAF")
    for sample, reference in pairs:
        profile = ratios(sample, reference)
        baf = profile.baf[autosomal(profile.probes)]
        levels = (f"{level(profile, name):+.2f}" for name in ("21", "22", "X", "Y"))
        row(sample.name.split("_")[-2], *levels, f"{spread(baf[np.abs(baf - 0.5) < 0.25]):.3f}")


def report_cel_experiment(folder: Path, reading: dict[str, Path]) -> None:
    """From the CEL files to a run's segments, as a user would go."""
    library = sorted((folder / "normals").iterdir())[:LIBRARY]
    karyoseg.build_reference(library, folder / "normals.ref", **reading)
    truth = read_seg(folder / "truth.seg")
    probes = pl.read_csv(
        reading["probes"], separator="\t", schema_overrides={"chromosome": pl.String}
    )
    metrics = [
        f"{by}_{what}" for by in ("probe", "region", "hybrid") for what in ("precision", "recall")
    ]
    heading("--ratios", "--method", "SNR", *(name.replace("_", " ") for name in metrics), "f")
    for method, segmenter in (
        ("auto", "auto"),
        ("cnag", "auto"),
        ("huang", "auto"),
        ("cnag", "crp"),
        ("huang", "faseg"),
    ):
        options = {"reference": folder / "normals.ref", "ratios": method, "method": segmenter}
        karyoseg.run(folder / "tests", folder / "run", no_report=True, jobs=1, **reading, **options)
        found = read_seg(folder / "run/segments.seg")
        for snr in SNRS:
            own = truth.filter(pl.col("sample").str.ends_with(f"snr{snr:g}"))
            scores = score(found, own, probes).to_dict()
            row(method, segmenter, snr, *(f"{scores[name]:.3f}" for name in (*metrics, "f")))


def planted(sample: Intensities | Profile, change: np.ndarray) -> Intensities | Profile:
    if isinstance(sample, Profile):
        return replace(sample, log2=sample.log2 + change)
    factor = np.exp2(change)
    return replace(sample, total=sample.total * factor, b_allele=sample.b_allele * factor)


def report_heights(sets: dict[str, list[tuple]], rng: np.random.Generator) -> None:
    """The least share of a planted change's height that is kept, over the samples."""
    heading("change", *sets)
    for kind in ("10 probes", "100 probes", "a chromosome", "a step every 30 probes"):
        row(
            kind,
            *(
                f"{min(kept_height(kind, *pair, rng) for pair in pairs):.1%}"
                for pairs in sets.values()
            ),
        )


def kept_height(kind: str, sample: object, reference: object, rng: np.random.Generator) -> float:
    probes = sample.probes
    change, on_autosome = np.zeros(len(probes), np.float32), autosomal(probes)
    if kind == "a chromosome":
        change[probes.on(probes.chromosomes[1])] = 0.35
    elif kind.startswith("a step"):
        pieces = np.cumsum(rng.random(len(probes)) < 1 / 30)
        change[:] = rng.choice([-0.5, 0, 0.35, 0.6], pieces[-1] + 1)[pieces]
    else:
        start = rng.integers(on_autosome.sum() - 100)
        change[start : start + int(kind.split()[0])] = -0.5
    moved = ratios(planted(sample, change), reference).log2 - ratios(sample, reference).log2
    kept = on_autosome & np.isfinite(moved)
    return float(np.polyfit(change[kept], moved[kept], 1)[0])


def report_carriers(normals: list[Intensities]) -> None:
    """The share of a loss that is kept when some of the normals have it too."""
    heading(
        "normals that carry it", *(f"{kind}, {size} probes" for kind in KINDS for size in SIZES)
    )
    # One array for a denominator leaves waves and batch effects that all the ratios share.
    others = make_reference(normals[-1:])
    kinds = normals, [ratios(sample, others) for sample in normals[:-1]]
    for carriers in (1, 4, LIBRARY):
        cells = []
        for (*group, sample), size in product([kind[: LIBRARY + 1] for kind in kinds], SIZES):
            change = np.zeros(len(sample.probes), np.float32)
            for start in range(503, 10_000, 150 * size // 10 + 97):
                change[start : start + size] = -0.5
            carrying = [planted(one, change) for one in group[:carriers]] + group[carriers:]
            found = ratios(planted(sample, change), make_reference(carrying)).log2
            clean = ratios(sample, make_reference(group)).log2
            cells.append(f"{np.mean((found - clean)[change != 0]) / -0.5:.0%}")
        row(f"{carriers} of {LIBRARY}", *cells)


def report_ratios(data: Path, parents: list[Profile]) -> None:
    heading("sample", "normal", "probe", "block", "SD of balanced BAF")
    for sample, other in zip(parents, parents[::-1], strict=True):
        cleaned = ratios(sample, make_reference([other]))
        for label, profile in (("none", sample), ("the other parent, as --reference", cleaned)):
            row(
                Path(sample.source).name,
                label,
                *(f"{sd:.3f}" for sd in sds(profile.log2, profile.probes)),
                "",
            )
    pair = {profile.name: profile for profile in arrays(data / "tables/tumour_normal_chr1.tsv.gz")}
    tumour, normal = pair["tumour"], pair["normal"]
    cleaned = Normaliser(NormaliseOptions())(tumour, normal, SampleFacts(), Genome())
    subtracted = replace(tumour, log2=tumour.log2 - normal.log2)
    # Between the loss of 1p and the gain of distal 1q.
    positions = tumour.probes.positions
    balanced = (positions > 145e6) & (positions < 180e6)
    heterozygous = balanced & (np.abs(normal.baf - 0.5) < 0.15)
    for label, profile in (("none", tumour), ("subtracted", subtracted), ("matched", cleaned)):
        part = profile.filter(balanced)
        figures = (*sds(part.log2, part.probes), spread(profile.baf[heterozygous]))
        row("tumour_normal_chr1", label, *(f"{sd:.3f}" for sd in figures))


def report_scale(folder: Path, normals: int) -> None:
    rng = np.random.default_rng(0)
    write_cel(folder / "big.CEL", "GenomeWideSNP_6", rng.uniform(50, 5000, (2572, 2680)))
    print(f"6.9 million cells: {best_seconds(lambda: read_cel(Source(folder / 'big.CEL'))):.2f} s")
    size = 1_850_000
    offsets = np.linspace(0, size, 24).astype(np.int64)
    positions = np.arange(size) % offsets[1] * 1000 + 3_000_000
    names = pl.select(pl.format("SNP_A-{}", pl.int_range(size))).to_series()
    probes = ProbeMap((*map(str, range(1, 23)), "X"), offsets, np.sort(positions), names)
    brightness = rng.normal(10, 0.7, size).astype(np.float32)

    def normal(index: int) -> Intensities:
        total = np.exp2(brightness + 0.2 * rng.standard_normal(size, np.float32))
        share = 0.2 + 0.3 * rng.integers(3, size=size) + 0.03 * rng.standard_normal(size)
        share[::2] = np.nan
        return Intensities(f"normal{index}", probes, total, total * share.astype(np.float32))

    make_reference(map(normal, range(normals))).save(folder / "big.ref")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    file_size = (folder / "big.ref").stat().st_size / 1e9
    print(
        f"{normals} normals of {size:,} probes: {peak:.1f} GB at peak, {file_size:.2f} GB on disk"
    )


def report_accuracy(folder: Path, data: Path, seed: int) -> None:
    affymetrix = data / "affymetrix"
    cdf = affymetrix / "Mapping10K_Xba131-xda.CDF"
    positions = affymetrix / "Mapping10K_positions.tsv.gz"
    simulate_cel(folder, cdf=cdf, probes=positions, normals=LIBRARY + 8, snrs=SNRS, seed=seed)
    reading = {"cdf": cdf, "probes": folder / "annotation.tsv"}
    normals = arrays(folder / "normals", **reading)
    library = make_reference(normals[:LIBRARY])
    hapmap = arrays(
        *sorted(affymetrix.glob("GIGAS_g*")), probes=affymetrix / "GIGAS_snp_annotation.tsv.gz"
    )
    sets = {
        "simulated": [(sample, library) for sample in normals[LIBRARY:]],
        "HapMap": [(one, make_reference(a for a in hapmap if a is not one)) for one in hapmap],
    }
    parents = arrays(data / "penncnv")
    report_steps(sets)
    report_methods(sets)
    report_hapmap(sets["HapMap"])
    report_ratios(data, parents)
    couples = [(a, make_reference([b])) for a, b in zip(parents, parents[::-1], strict=True)]
    report_heights(sets | {"PennCNV ratios": couples}, np.random.default_rng(seed))
    report_carriers(normals)
    report_cel_experiment(folder, reading)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data/files"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=int, nargs="?", const=200, metavar="NORMALS")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.scale:
            report_scale(Path(scratch), arguments.scale)
        else:
            report_accuracy(Path(scratch), arguments.data, arguments.seed)
