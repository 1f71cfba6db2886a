"""From a profile, with its gaps and repeated positions, to the track that methods take."""

import numpy as np

from karyoseg.genome.builds import Genome
from karyoseg.profile import ProbeMap, Profile
from karyoseg.segmentation.track import Indices, Track


def make_track(profile: Profile, genome: Genome) -> tuple[Track, Indices]:
    """The track, and the row of the profile that each of its probes came from."""
    bounds, positions = _piece_bounds(profile.probes, genome), profile.probes.positions
    values, weights = profile.log2, profile.weights
    measured = np.isfinite(values)
    rows = np.arange(len(values))
    if not measured.all():
        rows = rows[measured]
        bounds = np.unique(np.searchsorted(rows, bounds))
        values, positions = values[rows], positions[rows]
    precise = values.astype(np.float64)
    _order_ties(precise, rows, positions, bounds)
    chromosome = np.searchsorted(profile.probes.offsets, rows[bounds[:-1]], "right") - 1
    track = Track(
        precise,
        np.require(positions, np.int64, ["C", "W"]),
        bounds,
        np.ones(len(values)) if weights is None else weights[rows].astype(np.float64),
        tuple(profile.probes.chromosomes[index] for index in chromosome),
    )
    return track, rows


def _piece_bounds(probes: ProbeMap, genome: Genome) -> Indices:
    arms = [
        rows.start + np.searchsorted(probes.positions[rows], genome.q_starts[name])
        for name, rows in probes.slices()
        if name in genome.q_starts
    ]
    return np.union1d(probes.offsets, np.array(arms, np.int64))


def _order_ties(values: np.ndarray, rows: Indices, positions: Indices, bounds: Indices) -> None:
    """Put probes at one position in an order that the file's row order does not affect."""
    repeats = np.flatnonzero(positions[1:] == positions[:-1]) + 1
    repeats = np.setdiff1d(repeats, bounds, assume_unique=True)
    if len(repeats) == 0:
        return
    tied = np.union1d(repeats - 1, repeats)
    group = np.cumsum(~np.isin(tied, repeats, assume_unique=True))
    order = tied[np.lexsort((values[tied], group))]
    values[tied], rows[tied] = values[order], rows[order]
