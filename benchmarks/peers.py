"""The Python peers, each on one chromosome at a time with a penalty from the noise.

python benchmarks/peers.py PEER TABLE.tsv FOUND.seg
"""

import sys
from collections.abc import Callable

import numpy as np
import polars as pl


def _standardised(values: np.ndarray) -> np.ndarray:
    noise = np.median(np.abs(np.diff(values))) / 0.954
    return (values / noise)[:, None]


def _penalty(values: np.ndarray) -> float:
    return 3 * float(np.log(len(values)))


def cnvkit_haar(values: np.ndarray) -> np.ndarray:
    from cnvlib.segmentation.haar import haarSeg

    return haarSeg(values, 1e-4)["start"][1:]


def ruptures_pelt(values: np.ndarray) -> np.ndarray:
    """Its C implementation of PELT."""
    from ruptures import KernelCPD

    return KernelCPD("linear").fit_predict(_standardised(values), pen=_penalty(values))[:-1]


def skchange_fpop(values: np.ndarray) -> np.ndarray:
    from skchange.detectors import FPOP

    return FPOP(penalty=_penalty(values)).fit_predict(_standardised(values))


def skchange_window(values: np.ndarray) -> np.ndarray:
    from skchange.detectors import MovingWindow

    return MovingWindow().fit_predict(_standardised(values))


PEERS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "CNVkit haar": cnvkit_haar,
    "ruptures PELT": ruptures_pelt,
    "skchange FPOP": skchange_fpop,
    "skchange moving window": skchange_window,
}


def read_chromosomes(table: str) -> list[pl.DataFrame]:
    names = {"sample": pl.Categorical, "chromosome": pl.Categorical}
    probes = pl.read_csv(table, separator="\t", schema_overrides=names)
    return probes.partition_by("sample", "chromosome")


def segment_file(peer: str, table: str, seg: str) -> None:
    rows = []
    for part in read_chromosomes(table):
        values, positions = part["log2"].to_numpy(writable=True), part["position"].to_numpy()
        cuts = np.unique([0, *PEERS[peer](values), len(values)]).astype(int)
        sizes = np.diff(cuts)
        columns = {
            "ID": part["sample"][0],
            "chrom": part["chromosome"][0],
            "loc.start": positions[cuts[:-1]],
            "loc.end": positions[cuts[1:] - 1],
            "num.mark": sizes,
            "seg.mean": np.add.reduceat(values, cuts[:-1]) / sizes,
        }
        rows.append(pl.DataFrame(columns))
    pl.concat(rows).write_csv(seg, separator="\t")


if __name__ == "__main__":
    segment_file(*sys.argv[1:])
