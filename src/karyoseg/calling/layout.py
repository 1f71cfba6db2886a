"""Where a track's probes lie: on autosomes, on X or Y, or in the regions that those two share."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from karyoseg.genome.builds import Genome, load_genome
from karyoseg.segmentation import noise
from karyoseg.segmentation.result import Segmentation
from karyoseg.segmentation.track import Indices, Track

# Without a build, an X that ends in this range is taken to be human.
HUMAN_X_ENDS = (148e6, 157e6)
# Y's first pseudoautosomal region ends up to this much before X's.
Y_PAR_SHORTFALL = 50_000


class Place(IntEnum):
    AUTOSOME = 0
    X = 1
    Y = 2
    PAR_X = 3
    PAR_Y = 4


@dataclass(frozen=True, eq=False)
class Layout:
    track: Track
    names: tuple[str, ...]
    # Chromosome `i` holds the track's probes from `offsets[i]` up to `offsets[i + 1]`.
    offsets: Indices
    # Stretch `i` runs from `borders[i]` up to `borders[i + 1]`, and lies in `kinds[i]`.
    borders: Indices
    kinds: Indices
    par_is_exact: bool

    def chromosomes(self, probes: Indices) -> Indices:
        return np.searchsorted(self.offsets, probes, "right") - 1

    def places(self, probes: Indices) -> Indices:
        return self.kinds[np.searchsorted(self.borders, probes, "right") - 1]

    def segment_places(self, cuts: Indices) -> Indices:
        return self.places((cuts[:-1] + cuts[1:]) // 2)

    def positions(self, name: str) -> Indices:
        return self.track.positions[self._rows(name)]

    def noise_of(self, name: str) -> float:
        rows, track = self._rows(name), self.track
        bounds = np.array([0, rows.stop - rows.start])
        part = Track(track.values[rows], track.positions[rows], bounds, track.weights[rows])
        return noise.probe_sd(part) if len(part) else 0.0

    def _rows(self, name: str) -> slice:
        if name not in self.names:
            return slice(0, 0)
        index = self.names.index(name)
        return slice(int(self.offsets[index]), int(self.offsets[index + 1]))


def find_layout(segmentation: Segmentation, genome: Genome) -> Layout:
    probes, track = segmentation.profile.probes, segmentation.track
    # Ties are reordered within a chromosome only, so the rows are sorted enough for this.
    offsets = np.searchsorted(segmentation.rows, probes.offsets)
    outside_par = genome.x_outside_par
    if outside_par is None and "X" in probes.chromosomes:
        last = probes.positions[probes.offsets[probes.chromosomes.index("X") + 1] - 1]
        if HUMAN_X_ENDS[0] < last < HUMAN_X_ENDS[1]:
            outside_par = load_genome("hg16", genes=False).x_outside_par
    starts: dict[int, Place] = {}
    for name, first, stop in zip(probes.chromosomes, offsets, offsets[1:], strict=False):
        stretches = [(0, {"X": Place.X, "Y": Place.Y}.get(name, Place.AUTOSOME))]
        if outside_par and name == "X":
            low, high = outside_par
            stretches = [(0, Place.PAR_X), (low, Place.X), (high + 1, Place.PAR_X)]
        elif outside_par and name == "Y":
            stretches = [(0, Place.PAR_Y), (outside_par[0] - Y_PAR_SHORTFALL, Place.Y)]
        for position, place in stretches:
            starts[int(first + np.searchsorted(track.positions[first:stop], position))] = place
    borders = np.union1d(np.array(list(starts), np.int64), offsets)
    kinds = np.array([starts[border] for border in borders[:-1]], np.int64)
    return Layout(track, probes.chromosomes, offsets, borders, kinds, genome.par_is_exact)
