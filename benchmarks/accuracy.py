"""The yardstick's accuracy figures for each method and DNAcopy, and the coverage of intervals.

python benchmarks/accuracy.py ../shared/yardstick [--seeds 5]
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import mean

import cyclopts
import numpy as np
import polars as pl
from measure import KARYOSEG, heading, row

import karyoseg

GENERATED = {"faseg": "f1", "crp": "f", "spike": "f1", "rearranged": "f1"}
GENERATED |= {"null": "false_per_genome"}
LABELLED = ("sparse", "dense")
TOLERANCE = 10


def scores(yardstick: Path, task: str, seed: int, command: str) -> dict[str, float]:
    arguments = [sys.executable, yardstick, task, "--seed", str(seed), "--run", command]
    return json.loads(subprocess.run(arguments, check=True, capture_output=True).stdout)


def tool_row(yardstick: Path, name: str, command: str, seeds: range) -> None:
    cells = [
        f"{mean(scores(yardstick, task, seed, command)[figure] for seed in seeds):.3f}"
        for task, figure in GENERATED.items()
    ]
    labelled = [scores(yardstick, task, 1, command) for task in LABELLED]
    cells += [f"{figures['error']:.1%}" for figures in labelled]
    row(name, *cells, f"{labelled[-1]['most_segments']:,.0f}")


def coverage(yardstick: Path, task: str, seeds: range) -> float:
    """Of the edges found within the tolerance, the share whose interval holds the true one."""
    sys.path.insert(0, str(yardstick))
    import tasks

    held = []
    tasks.edge_task = lambda parts, edges, tolerance: zip(parts, edges, strict=True)
    for seed in seeds:
        built = tasks.TASKS[task](np.random.default_rng(seed), yardstick.parent / "data/benchmark")
        truth = {(part["sample"][0], part["chromosome"][0]): (part, true) for part, true in built}
        probes = pl.concat(part for part, _ in truth.values())
        found = karyoseg.segment(probes).to_frame().drop_nulls("start_p_value")
        for key, edges in found.partition_by("sample", "chromosome", as_dict=True).items():
            part, true = truth[key]
            positions = part["position"].to_numpy()
            for start, low, high in edges.select("start", "start_low", "start_high").iter_rows():
                distances = np.abs(true - np.searchsorted(positions, start))
                if len(true) and distances.min() <= TOLERANCE:
                    held.append(low <= positions[true[distances.argmin()]] <= high)
    return float(np.mean(held))


def main(yardstick: Path, seeds: int = 5, first_seed: int = 101) -> None:
    """Print Markdown tables. DNAcopy, which is slow, gets the first seed only."""
    chosen, ours = range(first_seed, first_seed + seeds), shlex.join(KARYOSEG)
    heading("", *(f"`{task}`" for task in (*GENERATED, *LABELLED)), "most segments")
    for method in ("auto", "faseg", "crp"):
        command = f"{ours} segment --method {method} {{input}} -o {{out}}/segments.seg"
        tool_row(yardstick, f"`{method}`", command, chosen)
    script = shlex.quote(str(yardstick / "dnacopy.R"))
    tool_row(yardstick, "DNAcopy", f"Rscript {script} {{input}} {{out}}/segments.seg", chosen[:1])

    heading("", "measured")
    call = f"{ours} run {{input}} -o {{out}} --no-report"
    right = [scores(yardstick, "tumour", seed, call)["probes_right"] for seed in chosen]
    row("`tumour`, probes with both alleles right", f"{mean(right):.3f}")
    for task in ("spike", "rearranged"):
        row(
            f"`{task}`, intervals that hold the true edge",
            f"{coverage(yardstick, task, chosen):.1%}",
        )


if __name__ == "__main__":
    cyclopts.run(main)
