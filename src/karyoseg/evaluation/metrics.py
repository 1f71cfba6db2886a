"""Score found segments against the truth, as the FASeg and CRP papers do."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.evaluation.limits import check_range
from karyoseg.segmentation.track import Floats, Indices

# A probe is called this far from the baseline, or at half its sample's least change if nearer.
THRESHOLD = 0.2


@dataclass(frozen=True)
class Scores:
    """Counts are pooled over all samples. A share of nothing is 0."""

    true_edges: int
    found_edges: int
    matched_edges: int
    # Of edges, within the tolerance.
    sensitivity: float
    fdr: float
    f1: float
    # The CRP paper's seven.
    probe_precision: float
    probe_recall: float
    region_precision: float
    region_recall: float
    hybrid_precision: float
    hybrid_recall: float
    f: float

    def to_dict(self) -> dict[str, float]:
        return asdict(self)


class _Steps(NamedTuple):
    """Levels along a sample's probes. NaN marks a stretch without a segment."""

    cuts: Indices
    levels: Floats

    def at(self, probes: Indices) -> Floats:
        return self.levels[np.searchsorted(self.cuts, probes, "right") - 1]


def score(
    found: pl.DataFrame,
    truth: pl.DataFrame,
    probes: pl.DataFrame,
    *,
    tolerance: int = 5,
    threshold: float | None = None,
    centromeres: Mapping[str, int] | None = None,
) -> Scores:
    """Both tables have `sample chromosome start end log2`; `probes` has `chromosome position`.

    The truth covers every probe, with its baseline at 0. `found` may be on any level, and may
    leave out neutral stretches or whole samples. Edges at `centromeres` are not scored, since
    tools that segment arm by arm always make them.
    """
    check_range("--tolerance", tolerance, 0)
    if threshold is not None:
        check_range("--threshold", threshold, 0)
    grid = _Grid(probes)
    unscored = grid.index_of(centromeres or {})
    found_by_sample = found.partition_by("sample", as_dict=True)
    counts: Counter[str] = Counter()
    for sample, own_truth in truth.partition_by("sample", as_dict=True).items():
        true, bounds = grid.steps(own_truth, 0), grid.extents(own_truth)
        given = grid.steps(found_by_sample.get(sample, found.clear()), tolerance)
        true_edges, edges = (_edges(steps, bounds, unscored) for steps in (true, given))
        counts.update(true_edges=len(true_edges), found_edges=len(edges))
        counts.update(matched_edges=_matches(true_edges, edges, bounds, tolerance))
        counts.update(_count_calls(true, given, bounds, threshold))
    return _scores(counts)


class _Grid:
    """All probes in one sorted row of keys, so that a sample's segments become cuts in it."""

    STRIDE = 1 << 40

    def __init__(self, probes: pl.DataFrame) -> None:
        names = probes["chromosome"].unique().sort()
        self.origins = {name: index * self.STRIDE for index, name in enumerate(names)}
        self.keys = np.sort(self._keys(probes, "position"))

    def index_of(self, places: Mapping[str, int]) -> Indices:
        keys = [self.origins[name] + at for name, at in places.items() if name in self.origins]
        return np.searchsorted(self.keys, keys)

    def extents(self, segments: pl.DataFrame) -> Indices:
        """Where each chromosome of these segments starts and stops, in turn."""
        whole = segments.group_by("chromosome").agg(pl.min("start"), pl.max("end"))
        return np.sort(np.concatenate(self._ranges(whole)))

    def steps(self, segments: pl.DataFrame, bridged: int) -> _Steps:
        """A gap of `bridged` probes or fewer, as missing values leave, is not a segment."""
        segments = segments.filter(pl.col("chromosome").is_in(list(self.origins)))
        firsts, stops = self._ranges(segments)
        order = np.lexsort((stops, firsts))
        order = order[stops[order] > firsts[order]]
        firsts, stops = firsts[order], stops[order]
        # Tools that cut between probes at one position give that position to both segments.
        for index in order[:-1][self.keys[stops[:-1] - 1] > self.keys[firsts[1:]]]:
            row = segments.row(int(index), named=True)
            raise KaryosegError(
                f"Segments of {row['sample']} overlap after {row['chromosome']}:{row['start']}. "
                "Give each probe one segment."
            )
        # A short gap joins the segment before it, or the one after it where a chromosome starts.
        starts = np.searchsorted(self.keys, self.keys[firsts] // self.STRIDE * self.STRIDE)
        leads = (firsts - starts <= bridged) & (np.append(0, stops[:-1]) <= starts)
        firsts = np.where(leads, starts, firsts)
        ends = np.searchsorted(self.keys, (self.keys[firsts] // self.STRIDE + 1) * self.STRIDE)
        nexts = np.minimum(np.append(firsts[1:], len(self.keys)), ends)
        stops = np.where(nexts - stops <= bridged, nexts, stops)
        cuts = np.append(0, np.column_stack([firsts, stops]))
        levels = np.full(len(cuts), np.nan)
        levels[1::2] = segments["log2"].to_numpy()[order]
        lasts = np.diff(cuts, append=len(self.keys) + 1) > 0
        return _Steps(cuts[lasts], levels[lasts])

    def _ranges(self, segments: pl.DataFrame) -> tuple[Indices, Indices]:
        return (
            np.searchsorted(self.keys, self._keys(segments, "start")),
            np.searchsorted(self.keys, self._keys(segments, "end"), "right"),
        )

    def _keys(self, frame: pl.DataFrame, column: str) -> Indices:
        origins = frame["chromosome"].replace_strict(self.origins, return_dtype=pl.Int64)
        return (origins.cast(pl.Int64) + frame[column].cast(pl.Int64)).to_numpy()


def _edges(steps: _Steps, bounds: Indices, unscored: Indices) -> Indices:
    inside = np.searchsorted(bounds, steps.cuts, "right") % 2 == 1
    return np.setdiff1d(steps.cuts[inside], np.append(bounds, unscored))


def _matches(true: Indices, found: Indices, bounds: Indices, tolerance: int) -> int:
    """The most pairs within the tolerance that use no edge twice."""
    # Moving the chromosomes apart keeps pairs within one.
    true_at, found_at = (
        (edges + np.searchsorted(bounds, edges) * (tolerance + 1)).tolist()
        for edges in (true, found)
    )
    pairs = 0
    while true_at and found_at:
        lead = true_at[-1] - found_at[-1]
        pairs += abs(lead) <= tolerance
        if lead >= -tolerance:
            true_at.pop()
        if lead <= tolerance:
            found_at.pop()
    return pairs


def _count_calls(
    true: _Steps, found: _Steps, bounds: Indices, threshold: float | None
) -> dict[str, int]:
    """Counts over the stretches within which neither table changes."""
    cuts = np.unique(np.concatenate([true.cuts, found.cuts, bounds]))
    kept = np.isfinite(true.at(cuts[:-1]))
    firsts, sizes = cuts[:-1][kept], np.diff(cuts)[kept]
    true_levels, levels = true.at(firsts), found.at(firsts)
    if threshold is None:
        threshold = np.abs(true_levels[true_levels != 0]).min(initial=2 * THRESHOLD) / 2
    neutral, baseline = true_levels == 0, 0.0
    if neutral.any():
        baseline = np.quantile(
            np.nan_to_num(levels[neutral]), 0.5, weights=sizes[neutral], method="inverted_cdf"
        )
    change = np.nan_to_num(levels - baseline)
    truth, calls = np.sign(true_levels), np.sign(change) * (np.abs(change) > threshold)
    hit, counts = (calls == truth) & ~neutral, {}
    for name, signs in (("true", truth), ("found", calls)):
        region = np.cumsum((np.diff(signs, prepend=0) != 0) | np.isin(firsts, bounds))
        counts[f"{name}_probes"] = int(sizes[signs != 0].sum())
        counts[f"{name}_regions"] = len(np.unique(region[signs != 0]))
        counts[f"hit_{name}_regions"] = len(np.unique(region[hit]))
    return counts | {"hit_probes": int(sizes[hit].sum())}


def _scores(counts: Counter[str]) -> Scores:
    def share(part: float, whole: float) -> float:
        return part / whole if whole else 0.0

    true, found, matched = (counts[f"{kind}_edges"] for kind in ("true", "found", "matched"))
    probe_precision = share(counts["hit_probes"], counts["found_probes"])
    probe_recall = share(counts["hit_probes"], counts["true_probes"])
    region_precision = share(counts["hit_found_regions"], counts["found_regions"])
    region_recall = share(counts["hit_true_regions"], counts["true_regions"])
    precision, recall = (probe_precision + region_precision) / 2, (probe_recall + region_recall) / 2
    return Scores(
        true_edges=true,
        found_edges=found,
        matched_edges=matched,
        sensitivity=share(matched, true),
        fdr=share(found - matched, found),
        f1=share(2 * matched, true + found),
        probe_precision=probe_precision,
        probe_recall=probe_recall,
        region_precision=region_precision,
        region_recall=region_recall,
        hybrid_precision=precision,
        hybrid_recall=recall,
        f=share(2 * precision * recall, precision + recall),
    )
