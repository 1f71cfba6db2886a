"""Speed against DNAcopy and the Python peers, side by side in one run.

python benchmarks/speed.py ../shared/yardstick
"""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import cyclopts
import dnacopy
import peers
import polars as pl
from measure import KARYOSEG, best_seconds, execute, heading, race, row

import karyoseg

METHODS = ("auto", "faseg", "crp")


def task_table(yardstick: Path, task: str, scratch: Path) -> Path:
    """The yardstick's input. Scoring karyoseg on it also compiles the kernels."""
    command = " ".join([*KARYOSEG, "segment {input} -o {out}/segments.seg"])
    execute(sys.executable, yardstick, task, "--keep", scratch / task, "--run", command)
    return scratch / task / "input.tsv"


def print_ratios(title: str, seconds: dict[str, float]) -> None:
    heading(title, "speed, against DNAcopy")
    for name, taken in sorted(seconds.items(), key=lambda item: item[1]):
        own_time = f" ({taken:.0f} s)" if name == "DNAcopy" else ""
        row(name, f"{seconds['DNAcopy'] / taken:.3g}{own_time}")


def file_to_seg(table: Path) -> None:
    seg = table.with_name("found.seg")
    commands = {
        f"karyoseg {m}": (*KARYOSEG, "segment", "--method", m, table, "-o") for m in METHODS
    }
    commands |= {peer: (sys.executable, peers.__file__, peer, table) for peer in peers.PEERS}
    commands["DNAcopy"] = ("Rscript", dnacopy.SCRIPT, table)
    clear = partial(seg.unlink, missing_ok=True)
    seconds = race({name: partial(execute, *c, seg) for name, c in commands.items()}, clear)
    print_ratios("`cohort`, file to SEG", seconds)


def in_memory(table: Path) -> None:
    profiles = list(karyoseg.read(table))
    chromosomes = [part["log2"].to_numpy(writable=True) for part in peers.read_chromosomes(table)]
    entries = {
        f"karyoseg {m}": lambda m=m: [karyoseg.segment(p, method=m).segments() for p in profiles]
        for m in METHODS
    }
    for name, peer in peers.PEERS.items():
        peer(chromosomes[0][:1000])  # imports and compilation are not timed
        entries[name] = lambda peer=peer: list(map(peer, chromosomes))
    seconds = race(entries)
    seconds["DNAcopy"] = dnacopy.segment_file(table, table.with_name("dnacopy.seg")).seconds
    print_ratios("`dense`, in memory on one thread", seconds)


def whole_job(big: Path, scratch: Path) -> None:
    execute(*KARYOSEG, "simulate", "tumour", "--samples", 1, "--probes", 1_800_000, "-o", scratch)
    table, out = scratch / "probes.tsv", scratch / "out"
    run = partial(execute, *KARYOSEG, "run", table, "--genome", "hg38", "-o", out)
    clear = partial(shutil.rmtree, out, ignore_errors=True)
    warm = best_seconds(run, clear)
    clear()
    cache = os.environ | {"NUMBA_CACHE_DIR": str(scratch / "cache")}
    cold = best_seconds(partial(run, env=cache), partial(shutil.rmtree, scratch / "cache", True))
    reference = dnacopy.segment_file(big, big.with_name("dnacopy.seg")).seconds
    layout = {"separator": "\t", "comment_prefix": "#"}
    types = {"chromosome": pl.String}
    bare = best_seconds(partial(pl.read_csv, table, schema_overrides=types, **layout))
    reading = best_seconds(lambda: list(karyoseg.read(table)))
    heading("one sample of 1.8 million probes, with BAF", "measured")
    row("`run`, as a share of DNAcopy's segmenting of `big`", f"{warm / reference:.2f}")
    row("reading, against a bare `polars.read_csv`", f"{reading / bare:.2f}")
    row("compiling, on the first run", f"{cold - warm:.0f} s")
    row("`--help`", f"{best_seconds(partial(execute, *KARYOSEG, '--help')):.2f} s")


def main(yardstick: Path) -> None:
    """Print Markdown tables. Nothing else should run on the machine meanwhile."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        file_to_seg(task_table(yardstick, "cohort", scratch))
        in_memory(task_table(yardstick, "dense", scratch))
        whole_job(task_table(yardstick, "big", scratch), scratch / "tumour")


if __name__ == "__main__":
    cyclopts.run(main)
