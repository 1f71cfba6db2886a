"""One sample's panels: log2 ratios, B-allele frequencies and copy numbers."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from karyoseg.plots.axis import Axis
from karyoseg.plots.cloud import draw_cloud
from karyoseg.plots.palette import CALL_COLOURS, CALL_LABELS, HIGHLIGHT, MUTED, PROBE_COLOURS, RULE
from karyoseg.profile import Profile

LOG2_LABEL = "log₂ ratio"
# In a whole genome, a deleted Y or one deep loss must not flatten all the rest.
GENOME_RANGE, REGION_RANGE = (-2.5, 4.0), (-8.0, 8.0)
MOST_COPIES = 8
# Among more probes than this, a line needs a white rim to stand out from those of its colour.
CROWD = 1500
# Later kinds are drawn over earlier ones.
_KINDS = ("neutral", "cnloh", "loss", "gain", "deep_loss", "amplification")
_OPTIONAL = {"call": "neutral", "reported": True, "baf": None, "copy_number": None, "minor": None}


class SampleTracks:
    """The part of a sample that lies on an axis. Segments need not have been called."""

    def __init__(self, profile: Profile, segments: pl.DataFrame, axis: Axis) -> None:
        absent = {name: pl.lit(value) for name, value in _OPTIONAL.items() if name not in segments}
        self.axis = axis
        # Changes that the size filters left out are drawn, but not coloured.
        call = pl.when("reported").then("call").otherwise(pl.lit("neutral"))
        placed = axis.place(segments).with_columns(**absent)
        self.segments = placed.with_columns(call=call).sort("left")
        self.rows, self.x = axis.place_probes(profile.probes)
        self.log2 = profile.log2[self.rows]
        self.baf = None if profile.baf is None else profile.baf[self.rows]
        self.kinds = np.zeros(len(self.x), np.uint8)
        changes = self.segments.filter(pl.col("call") != "neutral")
        bounds = np.searchsorted(self.x, changes.select("left", "right").to_numpy().astype(int))
        for (first, stop), call in zip(bounds, changes["call"], strict=True):
            self.kinds[first:stop] = _KINDS.index(call)

    @property
    def measured(self) -> int:
        return int(np.isfinite(self.log2).sum())

    @property
    def has_baf(self) -> bool:
        return self.baf is not None and bool(np.isfinite(self.baf).any())

    @property
    def has_alleles(self) -> bool:
        return self.segments["minor"].is_not_null().any()

    def log2_limits(self) -> tuple[float, float]:
        """Room for every segment and nearly every probe."""
        values = self.log2[:: len(self.log2) // 50_000 + 1]
        values = values[np.isfinite(values)]
        tails = np.quantile(values, [0.001, 0.999]) if len(values) else np.empty(0)
        shown = np.concatenate([[-0.8, 0.8], tails, self.segments["log2"].drop_nulls()])
        floor, ceiling = GENOME_RANGE if self.axis.region is None else REGION_RANGE
        low, high = max(np.nanmin(shown), floor), min(np.nanmax(shown), ceiling)
        return low - (high - low) * 0.07, high + (high - low) * 0.07

    def draw_log2(self, panel: Axes, limits: tuple[float, float], ticks: int = 6) -> None:
        panel.set_ylim(limits)
        panel.yaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
        panel.axhline(0, color=MUTED, lw=0.5, zorder=3)
        self._draw_probes(panel, self.log2)
        self._draw_by_call(panel, pl.col("log2"), width=2.2)

    def draw_baf(self, panel: Axes) -> None:
        assert self.baf is not None
        panel.set_ylim(-0.04, 1.04)
        panel.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])
        self._draw_probes(panel, self.baf)
        baf = pl.col("baf").cast(pl.Float64)
        self._draw_by_call(panel, baf, width=1.5)
        self._draw_by_call(panel, 1 - baf, width=1.5)

    def draw_copies(self, panel: Axes) -> None:
        total, minor = pl.col("copy_number"), pl.col("minor")
        most = min(max(self.segments.select(total.max()).item(), 3), MOST_COPIES)
        panel.set_ylim(-0.6, most + 0.6)
        panel.set_yticks(range(0, most + 1, 1 if most <= 5 else 2))
        panel.hlines(range(most + 1), *self.axis.limits, color=RULE, lw=0.35, zorder=1)
        # The two lines part slightly, so that both show when they are equal.
        self._draw_by_call(panel, total + 0.1, width=2.4)
        self._draw_levels(panel, self.segments, minor - 0.1, PROBE_COLOURS["neutral"], width=1.6)

    def _draw_probes(self, panel: Axes, values: np.ndarray) -> None:
        draw_cloud(panel, self.x, values, self.kinds, [PROBE_COLOURS[kind] for kind in _KINDS])

    def _draw_by_call(self, panel: Axes, level: pl.Expr, width: float) -> None:
        by_call = self.segments.partition_by("call", as_dict=True)
        for call in _KINDS:
            if (call,) in by_call:
                self._draw_levels(panel, by_call[call,], level, CALL_COLOURS[call], width)

    def _draw_levels(
        self, panel: Axes, segments: pl.DataFrame, level: pl.Expr, colour: str, width: float
    ) -> None:
        """Horizontal lines, never too short to see. An arrowhead marks one beyond the panel."""
        left, right, y = segments.select("left", "right", level.alias("y")).to_numpy().T
        y, middle = y.astype(float), (left + right) / 2
        half = np.maximum((right - left) / 2, self.axis.span / 700)
        gaps = np.full(len(y), np.nan)
        xs, ys = np.column_stack([middle - half, middle + half, gaps]), np.repeat(y, 3)
        low, high = panel.get_ylim()
        inset = (high - low) / 50
        ys = np.clip(ys, low + inset, high - inset)
        panel.plot(xs.ravel(), ys, c=colour, lw=width, solid_capstyle="butt", zorder=4)
        if len(self.x) > CROWD:
            panel.plot(xs.ravel(), ys, c="white", lw=width + 0.8, solid_capstyle="butt", zorder=3.5)
        for beyond, edge, marker in ((y < low, low + inset, "v"), (y > high, high - inset, "^")):
            if beyond.any():
                tips = middle[beyond], np.full(beyond.sum(), edge)
                panel.plot(*tips, marker, c=colour, ms=5, mew=0, zorder=5, clip_on=False)


def call_key(calls: set[str]) -> list[Line2D]:
    """Legend entries for the calls, if any is a change."""
    return [
        Line2D([], [], color=CALL_COLOURS[call], lw=3, label=label, solid_capstyle="butt")
        for call, label in CALL_LABELS.items()
        if call in calls and calls != {"neutral"}
    ]


def mark_gene(panel: Axes, genes: pl.DataFrame, gene: str | None) -> None:
    """Shade the chosen one among the genes on the axis."""
    for left, right in genes.filter(pl.col("gene").eq_missing(gene))["left", "right"].iter_rows():
        panel.axvspan(left, right, color=HIGHLIGHT, alpha=0.1, lw=0.5, zorder=1)
