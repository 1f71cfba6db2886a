"""Segment one profile by any method."""

from importlib import import_module

import numpy as np

from karyoseg.genome.builds import Genome
from karyoseg.profile import Profile
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.segmentation.prepare import make_track
from karyoseg.segmentation.result import Segmentation
from karyoseg.segmentation.track import Fit


def segment_profile(profile: Profile, options: SegmentOptions, genome: Genome) -> Segmentation:
    track, rows = make_track(profile, genome)
    if len(track) == 0:
        return Segmentation(profile, track, rows, Fit(np.zeros(1, np.int64), np.zeros(0)))
    method = import_module(f"karyoseg.segmentation.{options.method}")
    return Segmentation(profile, track, rows, method.fit(track, options))
