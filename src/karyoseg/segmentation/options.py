"""The settings of the three methods. `None` means: chosen from the data."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral, Real
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args

from cyclopts import Parameter, Token

from karyoseg.errors import KaryosegError

Method = Literal["auto", "faseg", "crp"]
# CRP's Viterbi pass keeps one bit of a word for each state.
MOST_STATES = 64


def _split_numbers(_: type, tokens: Sequence[Token]) -> tuple[float, ...]:
    return tuple(float(part) for token in tokens for part in token.value.split(","))


COMMA_SEPARATED = Parameter(converter=_split_numbers, allow_leading_hyphen=True, n_tokens=1)
Numbers = Annotated[tuple[float, ...] | None, COMMA_SEPARATED]


@dataclass(frozen=True, kw_only=True)
class SegmentOptions:
    """How to segment."""

    method: Method = "auto"
    """`auto` needs no tuning; `faseg` and `crp` are the papers' methods."""
    sensitivity: float | None = None
    """auto: below 1 keeps to broad events, above 1 finds more focal ones. Default 1."""
    span: int | None = None
    """FASeg: probes in the smoothing window. The paper uses 25."""
    min_height: float | None = None
    """FASeg: the smallest rise or fall of the smooth that proposes an edge. The paper uses 0.1."""
    p_value: float | None = None
    """FASeg: a fixed cutoff for edges. By default it follows the size and noise of the data."""
    refine: Annotated[bool | None, Parameter(negative="--no-refine")] = None
    """FASeg: move each edge to the best place nearby. On unless --p-value is given."""
    two_copy: float | None = None
    """The log2 value expected at two copies. FASeg shifts the nearest cluster of levels onto it;
    CRP counts copies from the state nearest to it, or else to 0."""
    window: int | None = None
    """CRP: the fewest probes in a region, m. The paper uses 4. By default it follows the noise."""
    means: Numbers = None
    """CRP: the states' means on the input's level, rising, comma-separated. Learned by default."""
    sds: Numbers = None
    """CRP: the states' SDs, comma-separated, or one for all. Learned by default."""
    copies: Numbers = None
    """CRP: the copy number of each of --means, comma-separated. By default they are consecutive."""
    known_regions: Path | None = None
    """CRP: a BED file whose fourth column is a known copy number, to learn the states from."""
    stiffness: float | None = None
    """CRP: the weight of the transitions. The paper uses 1. By default it follows the data."""
    min_probability: float | None = None
    """CRP: drop gains and losses whose mean probability is lower."""
    transition_priors: Path | None = None
    """CRP: a BED file whose fourth column multiplies the rate of change in each region."""

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise KaryosegError(f"--method must be auto, faseg or crp, not {self.method!r}.")
        for name, rule in _RULES.items():
            if getattr(self, name) is not None:
                object.__setattr__(self, name, self._checked(name, rule))
        self._check_states()

    def _checked(self, name: str, rule: "_Rule") -> Any:
        """The option's value in its plain type, whatever the API's caller passed."""
        flag, value = "--" + name.replace("_", "-"), getattr(self, name)
        if self.method not in rule.methods:
            raise KaryosegError(
                f"{flag} does not apply to the {self.method} method. "
                f"Add --method {' or --method '.join(rule.methods)}, or leave it out."
            )
        try:
            plain = rule.convert(value)
            if rule.holds(plain):
                return plain
        except (TypeError, ValueError):
            pass
        raise KaryosegError(f"{flag} must be {rule.wanted}, not {value}.")

    def _check_states(self) -> None:
        if self.known_regions is not None and self.means is not None:
            raise KaryosegError("Give --means or --known-regions to learn them from, not both.")
        count = len(self.means or ())
        if self.sds is not None and len(self.sds) not in (1, count):
            raise KaryosegError("--sds takes one value, or one for each of --means.")
        if self.copies is not None and len(self.copies) != count:
            raise KaryosegError("--copies takes one value for each of --means.")


def _number(value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(value)
    return float(value)


def _whole(value: Any) -> int:
    if not isinstance(value, Integral):
        raise ValueError(value)
    return int(value)


def _numbers(value: Any) -> tuple[float, ...]:
    return tuple(map(_number, [value] if isinstance(value, Real) else value))


def _rising(values: tuple[float, ...]) -> bool:
    return all(low < high for low, high in pairwise(values))


class _Rule(NamedTuple):
    methods: tuple[Method, ...]
    wanted: str
    convert: Callable[[Any], Any]
    holds: Callable[[Any], bool] = lambda _: True


_RULES = {
    "sensitivity": _Rule(("auto",), "above 0", _number, lambda x: x > 0),
    "span": _Rule(("faseg",), "a whole number from 3 to 5000", _whole, lambda x: 3 <= x <= 5000),
    "min_height": _Rule(("faseg",), "0 or more", _number, lambda x: x >= 0),
    "p_value": _Rule(("faseg",), "above 0 and at most 1", _number, lambda x: 0 < x <= 1),
    "refine": _Rule(("faseg",), "true or false", bool),
    "two_copy": _Rule(("faseg", "crp"), "a number", _number),
    "window": _Rule(("crp",), "a whole number from 1 to 1000", _whole, lambda x: 1 <= x <= 1000),
    "means": _Rule(
        ("crp",),
        f"2 to {MOST_STATES} rising numbers, such as -0.4,0,0.4",
        _numbers,
        lambda x: 2 <= len(x) <= MOST_STATES and _rising(x),
    ),
    "sds": _Rule(("crp",), "0.000001 or more each", _numbers, lambda x: min(x) >= 1e-6),
    "copies": _Rule(
        ("crp",),
        "rising whole numbers from 0 up, such as 1,2,3",
        _numbers,
        lambda x: min(x) >= 0 and _rising(x) and all(map(float.is_integer, x)),
    ),
    "known_regions": _Rule(("crp",), "a BED file", Path),
    "stiffness": _Rule(("crp",), "0 or more", _number, lambda x: x >= 0),
    "min_probability": _Rule(("crp",), "from 0 to 1", _number, lambda x: 0 <= x <= 1),
    "transition_priors": _Rule(("crp",), "a BED file", Path),
}
