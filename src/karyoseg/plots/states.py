"""CRP's states: their probabilities along the genome, and the probes that each one holds."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.plots.axis import Axis
from karyoseg.plots.heatmap import COLUMNS
from karyoseg.plots.landmarks import add_landmarks, add_locator, genomic_panel
from karyoseg.plots.palette import CALL_COLOURS, INK, MUTED, PROBE_COLOURS, RULE
from karyoseg.plots.sheet import SMALL_FONT_SIZE, Sheet, styled
from karyoseg.plots.tracks import LOG2_LABEL, SampleTracks
from karyoseg.segmentation.crp import CrpFit
from karyoseg.segmentation.result import Segmentation
from karyoseg.wording import counted

_HISTOGRAMS_ACROSS = 8


@styled()
def states_figure(
    segmentation: Segmentation,
    genome: Genome | None = None,
    *,
    region: tuple[str, int, int] | None = None,
    gene: str | None = None,
) -> Figure:
    """Probes above stacked state probabilities, then each state's histogram and normal curve."""
    fit, genome = segmentation.fit, genome or Genome()
    if not isinstance(fit, CrpFit):
        raise KaryosegError('Only CRP has states. Segment with method="crp".')
    segments = segmentation.segments()
    axis = Axis.covering(segments, genome, region)
    tracks = SampleTracks(segmentation.profile, segments, axis)
    colours = _state_colours(fit.states.copies)
    subtitle = f"CRP with {counted(len(colours), 'state')} and a window of {fit.model.window}"
    sheet = Sheet(segmentation.profile.name, subtitle)
    add_locator(sheet, axis, genome)
    tracks.draw_log2(genomic_panel(sheet, axis, 1.7, LOG2_LABEL), tracks.log2_limits())
    probabilities = segmentation.per_probe(fit.state_probabilities)[tracks.rows]
    panel = genomic_panel(sheet, axis, 1.1, "State probability")
    _draw_probabilities(panel, axis, tracks.x, probabilities, colours)
    left, right = tracks.segments["left"][1:], tracks.segments["right"][:-1]
    panel.broken_barh(list(zip(right, left - right, strict=True)), (0, 1), fc="white", zorder=3)
    panel.vlines(axis.edges[1:-1], 0, 1, color="white", lw=0.6, zorder=3)
    add_landmarks(sheet, axis, genome, gene)
    _add_histograms(sheet, fit, colours)
    return sheet.finish()


def _state_colours(copies: np.ndarray) -> list[str]:
    """Grey at two copies, and ever darker blues below and reds above."""

    def ramp(mild: str, severe: str, count: int) -> list[str]:
        anchors = [PROBE_COLOURS[mild], CALL_COLOURS[severe]]
        shades = LinearSegmentedColormap.from_list(mild, anchors)(np.linspace(0, 1, count))
        return [to_hex(shade) for shade in shades]

    below, at, above = (int(np.sum(np.sign(copies - 2) == sign)) for sign in (-1, 0, 1))
    greys = [RULE, PROBE_COLOURS["neutral"]] * at
    return [
        *ramp("loss", "deep_loss", below)[::-1],
        *greys[:at],
        *ramp("gain", "amplification", above),
    ]


def _draw_probabilities(
    panel: Axes, axis: Axis, x: np.ndarray, probabilities: np.ndarray, colours: list[str]
) -> None:
    """The mean in each column that has probes, drawn halfway to the next such column."""
    panel.set_ylim(0, 1)
    panel.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])
    measured = np.isfinite(probabilities[:, 0])
    if not measured.any():
        return
    x, probabilities = x[measured], probabilities[measured]
    column = ((x - axis.limits[0]) * COLUMNS // axis.span).astype(int)
    _, firsts, counts = np.unique(column, return_index=True, return_counts=True)
    means = np.add.reduceat(probabilities, firsts) / counts[:, None]
    edges = np.concatenate([x[:1], (x[firsts[1:] - 1] + x[firsts[1:]]) / 2, x[-1:] + 1])
    tops = np.cumsum(means, axis=1)
    for state, colour in enumerate(colours):
        top = tops[:, state]
        panel.stairs(top, edges, baseline=top - means[:, state], fill=True, color=colour, lw=0)


def _add_histograms(sheet: Sheet, fit: CrpFit, colours: list[str]) -> None:
    means, sds, copies = fit.states
    across = min(len(means), _HISTOGRAMS_ACROSS)
    shares = [(index / across, (index + 0.9) / across) for index in range(across)]
    panels: list[Axes] = []
    for state, colour in enumerate(colours):
        if not panels:
            panels = sheet.row(1.0, shares[: len(means) - state], "Density", gap=1.15)
        panel, values = panels.pop(0), fit.model.track.values[fit.path == state]
        _draw_histogram(panel, values, means[state], sds[state], colour)
        name = "1 copy" if copies[state] == 1 else f"{copies[state]} copies"
        panel.text(0, 1.32, name, weight="bold", transform=panel.transAxes)
        panel.plot([0, 1], [1.5] * 2, c=colour, lw=3, transform=panel.transAxes, clip_on=False)
        facts = f"{means[state]:z.2f} ± {sds[state]:.2f}\n{counted(len(values), 'probe')}"
        facts = facts.replace("-", "\N{MINUS SIGN}")
        panel.text(0, 1.06, facts, size=SMALL_FONT_SIZE, color=MUTED, transform=panel.transAxes)


def _draw_histogram(panel: Axes, values: np.ndarray, mean: float, sd: float, colour: str) -> None:
    low, high = mean - 4.5 * sd, mean + 4.5 * sd
    bins = int(np.clip(2 * np.sqrt(len(values)), 12, 60))
    counts, edges = np.histogram(values, bins, (low, high))
    density = counts / (max(len(values), 1) * (high - low) / bins)
    panel.stairs(density, edges, fill=True, color=colour)
    x = np.linspace(low, high, 120)
    panel.plot(x, np.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi)), c=INK, lw=0.9)
    panel.set(xlim=(low, high), ylim=(0, None), yticks=[], xlabel=LOG2_LABEL)
    panel.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    panel.spines["left"].set_visible(False)
