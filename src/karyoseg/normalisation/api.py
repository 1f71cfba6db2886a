"""Turn what a reader gave into a profile that is ready to segment."""

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.intensities import Intensities
from karyoseg.normalisation.options import NormaliseOptions
from karyoseg.profile import Profile, SampleFacts

Sample = Profile | Intensities


class Normaliser:
    """Holds a run's options and reference. With `gc_by_default` off, ratios that have neither a
    reference nor a matched normal come back unchanged."""

    def __init__(self, options: NormaliseOptions, *, gc_by_default: bool = True) -> None:
        self.options = options
        self.gc_by_default = gc_by_default

    def __call__(
        self, sample: Sample, normal: Sample | None, facts: SampleFacts, genome: Genome
    ) -> Profile:
        return self.explain(sample, normal, facts, genome)[0]

    def explain(
        self, sample: Sample, normal: Sample | None, facts: SampleFacts, genome: Genome
    ) -> tuple[Profile, str]:
        """The profile, and what was done to it in a few words; empty if nothing was."""
        if isinstance(sample, Intensities):
            raise KaryosegError(f"{sample.source} holds raw intensities, which need --reference.")
        return sample, ""
