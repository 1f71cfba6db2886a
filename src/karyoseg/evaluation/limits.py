"""The range check that the simulators and the metrics apply to their options."""

import math

from karyoseg.errors import KaryosegError


def check_range(flag: str, value: float, low: float, high: float = math.inf) -> None:
    if not low <= value <= high:
        wanted = f"{low:,} or more" if high == math.inf else f"from {low:,} to {high:,}"
        raise KaryosegError(f"{flag} must be {wanted}, not {value}.")
