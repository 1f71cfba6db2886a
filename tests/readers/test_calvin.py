import struct
from pathlib import Path

import pytest
from affymetrix_files import calvin, damages

from karyoseg.errors import KaryosegError
from karyoseg.readers.calvin import parse_calvin

PATH = Path("a.chp")


def example():
    columns = [("Name", 7, 10), ("Wide", 8, 10), ("Small", 0, 1), ("Count", 5, 4)]
    rows = [
        struct.pack(">i6si6sbI", 3, b"rs1xxx", 1, "\u00e9x".encode("utf-16-be"), -2, 4_000_000_000),
        struct.pack(">i6si6sbI", 6, b"rs2345", 0, b"", 7, 1),
    ]
    return calvin("kind", {"text": "own", "n": -5}, "Set", columns, rows, {"text": "parent's"})


def test_parameters_and_columns_of_each_kind():
    file = parse_calvin(example(), PATH)
    assert (file.kind, file.parameters) == ("kind", {"text": "own", "n": -5})
    assert file.inherited == {"text": "parent's"}
    table = file.find("Set")
    assert [table.series(name).to_list() for name in table.columns] == [
        ["rs1", "rs2345"],
        ["\u00e9", ""],
        [-2, 7],
        [4_000_000_000, 1],
    ]


def test_every_cut_is_refused_with_its_place():
    data = example()
    for size in range(2, len(data)):
        with pytest.raises(KaryosegError, match=r"a\.chp, byte \d+: "):
            parse_calvin(data[:size], PATH)


def test_damage_is_refused_or_leaves_readable_columns():
    refused = 0
    for data in damages(example(), count=500):
        try:
            for table in parse_calvin(data, PATH).sets:
                assert all(len(table.series(name)) == len(table.rows) for name in table.columns)
        except KaryosegError:
            refused += 1
    assert refused > 200
