"""Turn what a reader gave into a profile that is ready to segment."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.intensities import Intensities
from karyoseg.normalisation.options import NormaliseOptions
from karyoseg.profile import Profile, SampleFacts

if TYPE_CHECKING:
    from karyoseg.normalisation.against import Against

Sample = Profile | Intensities


class Normalised(NamedTuple):
    profile: Profile
    # The matched normal, on the profile's probes.
    normal: Profile | None
    # What was done, in a few words; empty if nothing was.
    steps: str


class Normaliser:
    """Holds a run's options and reference. With `gc_by_default` off, ratios that have neither a
    reference nor a matched normal come back unchanged.

    The work is imported when there is some to do, as most runs have none.
    """

    def __init__(self, options: NormaliseOptions, *, gc_by_default: bool = True) -> None:
        self.options = options
        self.gc_by_default = gc_by_default
        _ = self._reference  # a bad file is reported once, before any sample is read

    def __call__(
        self, sample: Sample, normal: Sample | None, facts: SampleFacts, genome: Genome
    ) -> Profile:
        return self.explain(sample, normal, facts, genome).profile

    def __getstate__(self) -> dict[str, Any]:
        """A worker opens the reference for itself."""
        return {"options": self.options, "gc_by_default": self.gc_by_default}

    def explain(
        self, sample: Sample, normal: Sample | None, facts: SampleFacts, genome: Genome
    ) -> Normalised:
        if normal is None and self._reference is None:
            return self._alone(sample)
        from karyoseg.normalisation.against import normalise

        profile, normal, steps = normalise(
            sample, normal, self._reference, self.options, facts, genome
        )
        return Normalised(profile, normal, "; ".join(steps))

    @cached_property
    def _reference(self) -> "Against | None":
        if self.options.reference is None:
            return None
        from karyoseg.normalisation.against import Against
        from karyoseg.normalisation.reference import open_reference

        return Against(open_reference(self.options.reference), self.options)

    def _alone(self, sample: Sample) -> Normalised:
        if isinstance(sample, Intensities):
            raise KaryosegError(
                f"{sample.source or sample.name} holds raw intensities, which mean nothing without "
                "normal arrays of the same chip. Run `karyoseg reference NORMAL... -o normals.ref` "
                "with the same --probes and --cdf, and then add `--reference normals.ref`; or "
                "name a matched normal in the --samples sheet."
            )
        if sample.probes.gc is None or self.options.keep_gc_waves or not self.gc_by_default:
            return Normalised(sample, None, "")
        from karyoseg.normalisation.regression import remove_gc_effect

        log2 = remove_gc_effect(sample)
        if log2 is sample.log2:
            return Normalised(sample, None, "")
        return Normalised(replace(sample, log2=log2), None, "corrected for GC")
