"""Gather the segments that look alike: a genome has few combinations of copies."""

import numpy as np

from karyoseg.calling.evidence import UNKNOWN, Evidence
from karyoseg.calling.mixture import BROAD_LENGTH, BROAD_PROBES
from karyoseg.jit import kernel
from karyoseg.segmentation.track import Floats, Indices

MOST_GROUPS = 24
# A segment joins the nearest group within this many standard errors. One state in two groups does
# little harm, and two states in one group much.
RADIUS = 2.2


def group_segments(segments: Evidence) -> tuple[Evidence, Indices]:
    """The groups, largest first, and in how many separate broad stretches each occurs."""
    by_size = np.argsort(-segments.probes, kind="stable")
    points = np.column_stack([segments.level, segments.spread])
    precisions = 1 / np.column_stack([segments.level_variance, segments.spread_variance])
    labels = np.empty(len(segments), np.int64)
    labels[by_size] = _assign(points[by_size], precisions[by_size])
    segments, labels = segments[labels >= 0], labels[labels >= 0]

    def mean(values: Floats, variances: Floats) -> Floats:
        return np.bincount(labels, values / variances) / np.bincount(labels, 1 / variances)

    def least(values: Floats) -> Floats:
        lowest = np.full(labels.max() + 1, UNKNOWN * 1e6)
        np.minimum.at(lowest, labels, values)
        return lowest

    groups = Evidence(
        probes=np.bincount(labels, segments.probes).astype(np.float64),
        length=np.bincount(labels, segments.length).astype(np.float64),
        level=mean(segments.level, segments.level_variance),
        # What one state's segments share does not average out, so the best of them sets the error.
        level_variance=least(segments.level_variance),
        spread=mean(segments.spread, segments.spread_variance),
        spread_variance=least(segments.spread_variance),
        centre=mean(segments.centre, segments.spread_variance),
    )
    order = np.argsort(-groups.probes, kind="stable")
    broad = labels[(segments.length >= BROAD_LENGTH) & (segments.probes >= BROAD_PROBES)]
    stretches = np.bincount(broad[np.diff(broad, prepend=-1) != 0], minlength=len(groups))
    return groups[order], stretches[order]


@kernel
def _assign(points: Floats, precisions: Floats) -> Indices:
    """Each point's group, or -1 if it fits none and there is no room for another."""
    labels = np.empty(len(points), np.int64)
    means, totals = np.empty((MOST_GROUPS, 2)), np.empty((MOST_GROUPS, 2))
    count = 0
    for point in range(len(points)):
        label, nearest = -1, RADIUS**2
        for group in range(count):
            distance = 0.0
            for axis in range(2):
                variance = 1 / precisions[point, axis] + 1 / totals[group, axis]
                distance += (points[point, axis] - means[group, axis]) ** 2 / variance
            if distance < nearest:
                label, nearest = group, distance
        if label < 0 and count < MOST_GROUPS:
            label, count = count, count + 1
            for axis in range(2):
                means[label, axis] = totals[label, axis] = 0.0
        labels[point] = label
        if label >= 0:
            for axis in range(2):
                totals[label, axis] += precisions[point, axis]
                share = precisions[point, axis] / totals[label, axis]
                means[label, axis] += share * (points[point, axis] - means[label, axis])
    return labels
