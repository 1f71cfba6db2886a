"""How time and memory grow with probes and samples, up to 2,000 samples.

python benchmarks/scale.py
"""

import shutil
import tempfile
from pathlib import Path

import cyclopts
from measure import KARYOSEG, Cost, cost, execute, heading, row

PROBES = 50_000


def simulated(scratch: Path, samples: int, probes: int) -> Path:
    folder = scratch / f"{samples}x{probes}"
    execute(*KARYOSEG, "simulate", "tumour", "--samples", samples, "--probes", probes, "-o", folder)
    return folder


def costs(folder: Path) -> dict[str, Cost]:
    table = folder / "probes.tsv"
    shutil.rmtree(folder / "run", ignore_errors=True)
    return {
        "segment": cost(*KARYOSEG, "segment", table, "-o", folder / "found.seg"),
        "run": cost(*KARYOSEG, "run", table, "--genome", "hg38", "-o", folder / "run"),
    }


def print_growth(title: str, small: dict[str, Cost], large: dict[str, Cost]) -> None:
    for command, after in large.items():
        before = small[command]
        ratios = after.seconds / before.seconds, after.megabytes / before.megabytes
        row(f"`{command}`, {title}", *(f"{r:.2f}" for r in ratios), f"{after.megabytes:.0f} MB")


def main(most_samples: int = 2000) -> None:
    """Print Markdown tables. The largest run needs about 6 GB of scratch space."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        one = simulated(scratch, 1, 270_000)
        costs(one)  # compiles
        heading("ten times the input", "time ratio", "memory ratio", "peak memory")
        print_growth("2.7 million probes", costs(one), costs(simulated(scratch, 1, 2_700_000)))
        twenty, many = (costs(simulated(scratch, count, PROBES)) for count in (20, 200))
        print_growth("200 samples", twenty, many)

        folder = simulated(scratch, most_samples, PROBES)
        measured = costs(folder)
        measured["cohort"] = cost(*KARYOSEG, "cohort", folder / "run", "-o", folder / "cohort")
        heading(f"{most_samples:,} samples of {PROBES:,} probes", "time", "peak memory")
        for command, (seconds, megabytes) in measured.items():
            row(f"`{command}`", f"{seconds:.0f} s", f"{megabytes:.0f} MB")
        heading("its run folder", "size")
        for path in sorted((folder / "run").iterdir()):
            size = sum(file.stat().st_size for file in (path, *path.rglob("*")))
            row(f"`{path.name}`", f"{size / 1e6:.0f} MB")


if __name__ == "__main__":
    cyclopts.run(main)
