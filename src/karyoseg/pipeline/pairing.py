"""Join the arrays that a sample sheet relates: the chips of a sample, and its matched normal."""

import logging
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from karyoseg.errors import KaryosegError
from karyoseg.intensities import Intensities
from karyoseg.profile import Profile, SampleFacts
from karyoseg.readers.contents import FileContents
from karyoseg.wording import listed

log = logging.getLogger(__name__)
Array = Profile | Intensities


@dataclass(frozen=True)
class SampleArrays:
    name: str
    facts: SampleFacts
    chips: list[Array]
    normal_chips: list[Array]
    is_normal: bool = False


def pair_arrays(
    files: Iterable[FileContents], sheet: dict[str, SampleFacts]
) -> Iterator[SampleArrays]:
    """A sample that needs no other array comes at once; the others wait on disk to the end."""
    normals = {facts.normal for facts in sheet.values()}
    places: defaultdict[str, list[int]] = defaultdict(list)
    sources: defaultdict[str, list[Path]] = defaultdict(list)
    with tempfile.TemporaryFile() as waiting:

        def arrays_of(name: str | None) -> Iterator[Array]:
            for place in places.get(name or "", ()):
                waiting.seek(place)
                yield pickle.load(waiting)

        for path, array in _named_arrays(files, sheet):
            facts = sheet.get(array.name, SampleFacts())
            sources[array.name].append(path)
            if len(sources[array.name]) > max(len(facts.files), 1):
                raise KaryosegError(
                    f"The sample {array.name!r} is in both {sources[array.name][0]} and {path}. "
                    "Rename one or, if they are chips of one sample, give each a row in --samples."
                )
            if facts.normal or len(facts.files) > 1 or array.name in normals:
                places[array.name].append(waiting.tell())
                pickle.dump(array, waiting, pickle.HIGHEST_PROTOCOL)
            else:
                yield SampleArrays(array.name, facts, [array], [])

        for name in places:
            facts = sheet.get(name, SampleFacts())
            chips, normal_chips = list(arrays_of(name)), list(arrays_of(facts.normal))
            yield SampleArrays(name, facts, chips, normal_chips, name in normals)
    if unmatched := [name for name in sheet if name not in sources]:
        log.warning("In the sample sheet, but not in the input: %s", listed(unmatched))


def _named_arrays(
    files: Iterable[FileContents], sheet: dict[str, SampleFacts]
) -> Iterator[tuple[Path, Array]]:
    """Each array under its sample's name. A sheet's `file` is a file, or an array's own name."""
    claims: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for name, facts in sheet.items():
        for entry in facts.files:
            claims[_parts(entry)[-1]].append((name, entry))
    for file in files:
        whole = file.path.absolute().parts
        owners = {
            name
            for name, entry in claims.get(file.path.name, ())
            if len(claims[file.path.name]) == 1 or whole[-len(_parts(entry)) :] == _parts(entry)
        }
        for array in file.samples:
            named = {name for name, entry in claims.get(array.name, ()) if entry == array.name}
            if file.summary.samples == 1:
                named = owners or named
            if len(named) > 1 and array.name not in named:
                raise KaryosegError(
                    f"The sample sheet gives {file.path} to {listed(sorted(named))}. "
                    "Give each array to one sample."
                )
            yield file.path, replace(array, name=named.pop()) if len(named) == 1 else array


def _parts(entry: str) -> tuple[str, ...]:
    """The parts of a path as typed on any system, without any leading `..`."""
    return tuple(part for part in Path(entry.replace("\\", "/")).parts if part != "..") or (entry,)
