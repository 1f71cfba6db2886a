"""One sample from profile to stored result: the function that every worker runs."""

import json
import tempfile
import threading
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from karyoseg.calling.api import call_sample
from karyoseg.calling.options import CallOptions
from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.pipeline.bundles import pack
from karyoseg.pipeline.fingerprint import code_fingerprint
from karyoseg.pipeline.inputs import Sample
from karyoseg.pipeline.outcome import Failure
from karyoseg.pipeline.stored import profile_tables
from karyoseg.profile import Profile, SampleFacts
from karyoseg.segmentation.api import segment_profile
from karyoseg.segmentation.crp_table import probability_frame
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.segmentation.result import Segmentation

PLOT, REPORT_PROBES, PROBABILITIES, METHOD = "plot.png", "probes.js", "probabilities", "method.json"
# Workers on a cluster may run several threads, and matplotlib's settings are global.
_DRAWING = threading.Lock()


@dataclass(frozen=True)
class Recipe:
    """What is done to every sample of a run."""

    segment: SegmentOptions
    call: CallOptions
    regions: pl.DataFrame | None
    probabilities: bool
    pictures: bool
    code: str


@dataclass(frozen=True)
class Finished:
    name: str
    bundle: bytes


def analyse(job: tuple[Sample, Recipe]) -> Finished | Failure:
    sample, recipe = job
    if recipe.code != code_fingerprint():
        raise KaryosegError("A worker runs another version of karyoseg. Install this one on all.")
    name = sample.profile.name
    try:
        return Finished(name, pack(_results(sample, recipe)))
    except OSError:
        raise  # a full disk is no fault of the sample's
    except Exception as error:
        return Failure.of(name, error)


def _results(sample: Sample, recipe: Recipe) -> dict[str, pl.DataFrame | bytes]:
    segmentation = segment_profile(sample.profile, recipe.segment, sample.genome)
    segmentation, facts = _rescaling_as_baseline(segmentation, sample.facts, recipe.segment)
    called = call_sample(
        segmentation, sample.genome, facts, recipe.call, sample.normal, recipe.regions
    )
    shift = np.float32(called.summary["baseline_shift"].item())
    centred = replace(sample.profile, log2=sample.profile.log2 - shift)
    results = vars(called) | profile_tables(centred)
    results[METHOD] = json.dumps(segmentation.settings).encode()
    if recipe.probabilities:
        results[PROBABILITIES] = probability_frame(segmentation)
    if recipe.pictures:
        results |= _pictures(centred, called.calls, sample.genome)
    return results


def _rescaling_as_baseline(
    segmentation: Segmentation, facts: SampleFacts, options: SegmentOptions
) -> tuple[Segmentation, SampleFacts]:
    """FASeg's --two-copy moves the levels off their probes. In a run it names the baseline."""
    shift = segmentation.settings.get("shift")
    if shift is None or options.two_copy is None:
        return segmentation, facts
    fit = replace(segmentation.fit, levels=segmentation.fit.levels - shift)
    baseline = facts.baseline or f"{options.two_copy - shift:.6f}"
    return replace(segmentation, fit=fit), replace(facts, baseline=baseline)


def _pictures(profile: Profile, calls: pl.DataFrame, genome: Genome) -> dict[str, bytes]:
    from karyoseg.plots.genome import write_genome_plot
    from karyoseg.report.probes import write_probe_file

    with tempfile.TemporaryDirectory() as scratch:
        with _DRAWING:
            write_genome_plot(Path(scratch, PLOT), profile, calls, genome)
        write_probe_file(Path(scratch, REPORT_PROBES), profile)
        return {name: Path(scratch, name).read_bytes() for name in (PLOT, REPORT_PROBES)}
