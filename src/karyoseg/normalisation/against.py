"""Set a sample against a reference, a matched normal or both."""

from dataclasses import replace

import numpy as np

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.intensities import Intensities
from karyoseg.normalisation.alignment import Alignment, align, require_one_chip
from karyoseg.normalisation.baseline import stated_shift
from karyoseg.normalisation.building import make_reference
from karyoseg.normalisation.comparison import Comparison
from karyoseg.normalisation.genotypes import b_allele_frequencies, contrasts
from karyoseg.normalisation.matched import cleaned_baf, on_probes_of
from karyoseg.normalisation.options import NormaliseOptions
from karyoseg.normalisation.panel import Sample, kind_of
from karyoseg.normalisation.ratios import dewaved_ratios, intensity_ratios
from karyoseg.normalisation.reference import Reference
from karyoseg.normalisation.regression import curve, line, remove_patterns
from karyoseg.normalisation.sexes import USUAL_ONE_COPY
from karyoseg.normalisation.summaries import noise
from karyoseg.profile import ProbeMap, Profile, SampleFacts, Sex
from karyoseg.wording import counted


class Against:
    """A reference at work. Samples that share a probe map are aligned with it once."""

    def __init__(self, reference: Reference, options: NormaliseOptions) -> None:
        self.reference, self.options = reference, options
        self._last: tuple[ProbeMap, Alignment] | None = None

    def __call__(self, sample: Sample) -> tuple[Profile, str]:
        """The sample's profile, and what was done."""
        comparison = self.compare(sample)
        count = len(self.reference.record.used)
        is_normal = comparison.own_index is not None
        words = [f"against {counted(count - is_normal, 'other normal' if is_normal else 'normal')}"]
        if isinstance(sample, Profile):
            profile = replace(sample, log2=dewaved_ratios(comparison, self.options))
            words.append("shared waves removed")
        else:
            log2, method = intensity_ratios(comparison, self.options)
            log2 = log2.astype(np.float32, copy=False)
            profile = Profile(
                sample.name, sample.probes, log2, comparison.baf, source=sample.source
            )
            words.append(method)
            if np.isnan(log2[sample.probes.on("Y")]).all() and "Y" in sample.probes.chromosomes:
                words.append("Y left out, for want of a male normal")
        if comparison.alignment.share < 1:
            words.append(f"{comparison.alignment.share:.1%} of probes matched")
        return profile, "; ".join(words)

    def compare(self, sample: Sample) -> Comparison:
        record, label = self.reference.record, self.reference.label
        if kind_of(sample) != record.kind:
            raise KaryosegError(
                f"{sample.name} holds {kind_of(sample)}, but {label} holds {record.kind}. Samples "
                "and normals must be exported in the same way."
            )
        last = self._last
        if last is None or last[0] is not sample.probes:
            last = sample.probes, align(sample.probes, self.reference.probes, sample.name, label)
            self._last = last
        if isinstance(sample, Intensities):
            require_one_chip(sample.name, sample.chip, label, record.chip)
            if not noise(sample.total) > 0:
                raise KaryosegError(f"{sample.name} has no signal: its intensities are all alike.")
        return Comparison(sample, self.reference, last[1])


def normalise(
    sample: Sample,
    normal: Sample | None,
    reference: Against | None,
    options: NormaliseOptions,
    facts: SampleFacts,
    genome: Genome,
) -> tuple[Profile, Profile | None, list[str]]:
    """The profile, its normal on the same probes, and the steps taken."""
    if reference is not None:
        profile, step = reference(sample)
        partner, steps = None if normal is None else reference(normal)[0], [step]
    elif isinstance(sample, Profile) and isinstance(normal, Profile):
        profile, partner, steps = sample, normal, []
    else:
        assert normal is not None
        profile, partner, step = _over_normal(sample, normal, options, facts.sex)
        steps = [step]
    if partner is not None:
        partner = on_probes_of(profile, partner)
        profile = _less_shared_noise(profile, partner, options, facts.sex)
        profile = replace(profile, baf=cleaned_baf(profile, partner))
        steps.append(f"cleaned against its normal {partner.name}")
    if isinstance(sample, Intensities) and facts.baseline:
        one_copy = -1.0 if options.ratios == "huang" else USUAL_ONE_COPY
        if shift := stated_shift(facts.baseline, profile, genome, one_copy):
            profile = replace(profile, log2=profile.log2 - np.float32(shift))
            steps.append(f"baseline from {facts.baseline}")
    return profile, partner, steps


def _as_reference(normal: Sample, sex: Sex | None) -> Reference:
    return make_reference([normal], {normal.name: sex} if sex else {}, matched=True)


def _over_normal(
    sample: Sample, normal: Sample, options: NormaliseOptions, sex: Sex | None
) -> tuple[Profile, Profile, str]:
    """Intensities over the normal's alone, which leaves the normal nothing but its alleles."""
    reference = _as_reference(normal, sex)
    profile, step = Against(reference, options)(sample)
    assert isinstance(normal, Intensities)
    baf = b_allele_frequencies(contrasts(normal), reference["clusters"].astype(np.float32))
    flat = np.where(np.isfinite(normal.total), 0, np.nan).astype(np.float32)
    return profile, Profile(normal.name, normal.probes, flat, baf, source=normal.source), step


def _less_shared_noise(
    profile: Profile, normal: Profile, options: NormaliseOptions, sex: Sex | None
) -> Profile:
    """Subtract as much of the normal as lessens the noise, and none of its variants.

    Subtracting all of it would add its own noise, and hide the changes that both carry.
    """
    gc = None if options.keep_gc_waves else profile.probes.gc
    shared = [_as_reference(normal, sex)["centre"]] if noise(normal.log2) > 0 else []
    patterns = [*shared, *line(gc), *curve(gc)]
    return replace(profile, log2=remove_patterns(profile.log2, patterns, profile.probes))
