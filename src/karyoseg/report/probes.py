"""One sample's probes, packed into a script that the report loads when the sample is opened.

A page opened from disk may not fetch files, but it may run scripts that lie beside it.
`static/probes.js` unpacks them.
"""

import base64
import json
from pathlib import Path

import numpy as np

from karyoseg.profile import Profile

VERSION = 1
_PREFIX = b"document.currentScript.probes="
# A gap is two bytes. This value says that the position is the next of the `jumps` instead.
JUMP = 0xFFFF
LOG2_STEPS, LOG2_MISSING = 1000, -0x8000
BAF_STEPS, BAF_MISSING = 250, 0xFF


def write_probe_file(path: Path, profile: Profile) -> None:
    """Five bytes a probe before base64: log2 to 0.001, BAF to 0.004, and exact positions."""
    positions = profile.probes.positions
    gaps = np.diff(positions, prepend=0)
    jumps = (gaps < 0) | (gaps >= JUMP)
    gaps[jumps] = JUMP
    arrays = {
        "gaps": gaps.astype("<u2"),
        "jumps": positions[jumps].astype("<f8"),
        "log2": _quantised(profile.log2, LOG2_STEPS, (-32, 32), LOG2_MISSING).astype("<i2"),
    }
    if profile.baf is not None and np.isfinite(profile.baf).any():
        arrays["baf"] = _quantised(profile.baf, BAF_STEPS, (0, 1), BAF_MISSING).astype("u1")
    header = {
        "version": VERSION,
        "sample": profile.name,
        "chromosomes": profile.probes.chromosomes,
        "offsets": profile.probes.offsets.tolist(),
    }
    with path.open("wb") as stream:
        stream.write(_PREFIX + script_json(header).removesuffix("}").encode())
        # Base64 needs no escaping, which spares the JSON encoder a pass over many megabytes.
        for name, values in arrays.items():
            stream.writelines([f',"{name}":"'.encode(), base64.b64encode(values.data), b'"'])
        stream.write(b"}")


def read_probe_json(path: Path) -> str:
    """The file's content, as JSON that is safe inside a page."""
    return path.read_bytes().removeprefix(_PREFIX).decode("ascii")


def script_json(value: object) -> str:
    """Compact ASCII JSON that cannot end the script element that holds it."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _quantised(values: np.ndarray, steps: int, limits: tuple[int, int], missing: int) -> np.ndarray:
    return np.where(np.isfinite(values), np.rint(np.clip(values, *limits) * steps), missing)
