"""Propose edges wherever a window of any size stands out from its flanks."""

import numpy as np

from karyoseg.jit import kernel
from karyoseg.segmentation.totals import SUM, WEIGHT, Totals
from karyoseg.segmentation.track import Floats, Indices

# At each scale a window spans this many strides, and each flank twice as many.
WINDOW = 3
FLANK = 2 * WINDOW
# A window's z² must pass this times log(probes / width), under half of what an edge needs to stay.
STRICTNESS = 1.5
LEAST_Z2 = 6.0
# The variance of the waves on a good array, as a share of a probe's.
WAVES = 0.01


def scan_edges(totals: Totals, faint: bool = False) -> Indices:
    """Cuts, with the pieces' bounds. `faint` proposes many more, and weaker."""
    widths = WINDOW * 2.0 ** np.arange(len(totals).bit_length())
    z2 = np.maximum((0 if faint else STRICTNESS) * np.log(len(totals) / widths), LEAST_Z2)
    is_cut = np.zeros(len(totals) + 1, np.bool_)
    is_cut[totals.bounds] = True
    _scan(totals.sums, totals.bounds, z2 * totals.sd**2 * (1 + WAVES * widths), is_cut)
    return np.flatnonzero(is_cut)


@kernel
def _scan(sums: Floats, bounds: Indices, thresholds: Floats, is_cut: np.ndarray) -> None:
    # Long pieces are scanned in batches that stay in the processor's cache.
    batch, margin = 1024, FLANK + 1
    weight, total = np.empty(batch + 2 * margin + WINDOW), np.empty(batch + 2 * margin + WINDOW)
    steps, bumps = np.empty(batch + 2), np.empty(batch + 2)
    for piece in range(len(bounds) - 1):
        start, end = bounds[piece], bounds[piece + 1]
        for scale in range(len(thresholds)):
            stride, threshold = 1 << scale, thresholds[scale]
            if scale and WINDOW * stride > end - start:
                break
            for first in range(start, end, batch * stride):
                count = min(batch, (end - first + stride - 1) // stride)
                for i in range(count + 2 * margin + WINDOW):
                    cut = min(max(first + (i - margin) * stride, start), end)
                    weight[i], total[i] = sums[WEIGHT, cut], sums[SUM, cut]
                _contrast(weight, total, count + 2, steps, bumps)
                for i in range(count):
                    cut, step, bump = first + i * stride, steps[i + 1], bumps[i + 1]
                    if step > threshold and steps[i] <= step > steps[i + 2]:
                        _propose(is_cut, cut, stride, start, end)
                    if bump > threshold and bumps[i] <= bump > bumps[i + 2]:
                        _propose(is_cut, cut, stride, start, end)
                        _propose(is_cut, min(cut + WINDOW * stride, end), stride, start, end)


@kernel
def _contrast(weight: Floats, total: Floats, count: int, steps: Floats, bumps: Floats) -> None:
    """The squares explained by a step at each stride, and by a window that starts there."""
    for i in range(count):
        at, past = i + FLANK, i + FLANK + WINDOW
        inside, inside_total = weight[past] - weight[at], total[past] - total[at]
        behind, behind_total = weight[at] - weight[i + WINDOW], total[at] - total[i + WINDOW]
        flanks = weight[past + FLANK] - weight[i] - inside
        flanks_total = total[past + FLANK] - total[i] - inside_total
        steps[i] = _explained(inside, inside_total, behind, behind_total)
        bumps[i] = _explained(inside, inside_total, flanks, flanks_total)


@kernel
def _explained(weight_1: float, total_1: float, weight_2: float, total_2: float) -> float:
    # The last term makes it 0 where a side lies beyond the piece's end.
    spread = weight_1 * weight_2 * (weight_1 + weight_2) + 1e-6
    return (total_1 * weight_2 - total_2 * weight_1) ** 2 / spread


@kernel
def _propose(is_cut: np.ndarray, cut: int, stride: int, start: int, end: int) -> None:
    """Mark the cut, unless a finer scale has placed one within a stride of it."""
    for near in range(max(cut - stride + 1, start), min(cut + stride, end + 1)):
        if is_cut[near]:
            return
    is_cut[cut] = True
