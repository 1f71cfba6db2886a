"""The options of whole jobs, gathered from the folders that own them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_type_hints

from karyoseg.calling.options import CallOptions
from karyoseg.errors import KaryosegError
from karyoseg.normalisation.options import NormaliseOptions
from karyoseg.readers.options import ReadOptions
from karyoseg.segmentation.options import SegmentOptions

_hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)


@dataclass(frozen=True, kw_only=True)
class SampleOptions:
    """What is known about the samples."""

    genome: str | None = None
    """The build of the positions: hg16, hg17, hg18, hg19, hg38 or hs1. There is no default; a
    file that states its build supplies it."""
    samples: Path | None = None
    """A sample sheet: `sample`, then any of `file sex normal purity ploidy baseline group`."""
    exclude: Path | None = None
    """A BED file of regions whose probes are left out, such as common germline variants."""


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    """What a run writes."""

    genes: Path | None = None
    """Your own genes: GTF, GFF3, BED, refGene or a plain table."""
    bands: Path | None = None
    """Your own cytobands, in UCSC's cytoBand layout."""
    probabilities: bool = False
    """CRP: write each probe's copy number and state probabilities."""
    no_report: bool = False
    """Write the tables only: no report and no plots."""


@dataclass(frozen=True)
class Settings:
    """Everything that affects a job's results."""

    sample: SampleOptions
    read: ReadOptions
    normalise: NormaliseOptions
    segment: SegmentOptions
    call: CallOptions
    output: OutputOptions

    @classmethod
    def of(cls, options: dict[str, Any], *accepted: type) -> "Settings":
        """Share out keyword options, which must belong to the `accepted` groups."""
        given = dict(zip(accepted, option_groups(options, *accepted), strict=True))
        return cls(*(given.get(group) or group() for group in _hints(cls).values()))

    def __post_init__(self) -> None:
        if self.output.probabilities and self.segment.method != "crp":
            raise KaryosegError("--probabilities needs --method crp.")

    def keywords(self) -> dict[str, Any]:
        return keywords(*vars(self).values())


INPUT_GROUPS = (SampleOptions, ReadOptions, NormaliseOptions)


def keywords(*groups: Any) -> dict[str, Any]:
    """The options of these groups as the keywords that the API takes."""
    return {name: value for group in groups if group for name, value in asdict(group).items()}


def option_groups(options: dict[str, Any], *groups: type) -> list[Any]:
    """One instance of each group, from keywords that must all belong to one of them."""
    known = [field.name for group in groups for field in fields(group)]
    for name in options.keys() - known:
        nearest = get_close_matches(name, known, 1, 0)[0]
        raise KaryosegError(f"There is no option {name!r} here. Did you mean {nearest!r}?")
    return [_group_from(group, options) for group in groups]


def _group_from(group: type, options: dict[str, Any]) -> Any:
    given = {}
    for name, hint in _hints(group).items():
        if (value := options.get(name)) is None:
            continue
        if Path in get_args(hint):
            value = Path(value)
            if not value.exists():
                raise KaryosegError(f"--{name.replace('_', '-')} {value}: there is no such file.")
        given[name] = tuple(value) if isinstance(value, list) else value
    return group(**given)
