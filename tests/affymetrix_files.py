"""Small Affymetrix files in every form, written from the specification, and ways to damage them."""

import struct

import numpy as np

COLUMNS, ROWS = 6, 4
CELLS = (100 + 10.5 * np.arange(COLUMNS * ROWS)).astype(np.float32)
# name, whether it is a SNP, and its blocks of (cell, probe base, target base)
UNITS = [
    ("SNP_1", True, [[(0, "A", "T"), (1, "A", "A")], [(2, "c", "g"), (3, "G", "G")]]),
    ("SNP_2", True, [[(4, "T", "A")], [(5, "G", "C")], [(10, "T", "A")], [(23, "G", "C")]]),
    ("CN_1", False, [[(7, "A", "T"), (13, "C", "G")]]),
]
ALLELES = [[100, 121], [173.5, 247], [205, np.nan]]
POSITIONS = "probe\tchromosome\tposition\nSNP_1\t2\t500\nSNP_2\t1\t900\nCN_1\t1\t100\n"


def counted(data, order="<"):
    return struct.pack(f"{order}i", len(data)) + data


def header_text(chip):
    return f"Cols={COLUMNS}\r\nRows={ROWS}\r\nDatHeader=[1..9] x: \x14 \x14 {chip}.1sq \x14 6\r\n"


def text_cel(chip="Tiny"):
    cells = (f"{n % COLUMNS:3}\t{n // COLUMNS:3}\t{v}\t1.5\t 25\r\n" for n, v in enumerate(CELLS))
    return (
        f"[CEL]\r\nVersion=3\r\n\r\n[HEADER]\r\n{header_text(chip)}\r\n[INTENSITY]\r\n"
        f"NumberCells={len(CELLS)}\r\nCellHeader=X\tY\tMEAN\tSTDV\tNPIXELS\r\n{''.join(cells)}"
        "\r\n[MASKS]\r\nNumberCells=0\r\n"
    ).encode()


def xda_cel(chip="Tiny"):
    head = struct.pack("<5i", 64, 4, ROWS, COLUMNS, len(CELLS))
    texts = b"".join(counted(text.encode()) for text in (header_text(chip), "Percentile", ""))
    cells = b"".join(struct.pack("<ffh", value, 1.5, 25) for value in CELLS)
    return head + texts + struct.pack("<4i", 2, 1, 0, 0) + cells + struct.pack("<2h", 1, 1)


def wide(text):
    return struct.pack(">i", len(text)) + text.encode("utf-16-be")


def parameters(values):
    data = struct.pack(">i", len(values))
    for name, value in values.items():
        if isinstance(value, str):
            content, mime = value.encode("utf-16-be") + bytes(6), "text/plain"
        else:
            content, mime = struct.pack(">i", value) + bytes(12), "text/x-calvin-integer-32"
        data += wide(name) + counted(content, ">") + wide(mime)
    return data


def calvin(kind, values, name, columns, rows, parent=None):
    """One group of one data set; `columns` are (name, type, size) and `rows` are bytes."""

    def header(values, parents):
        identity = counted(kind.encode(), ">") + counted(b"guid", ">") + wide("") + wide("en-US")
        return identity + parameters(values) + struct.pack(">i", len(parents)) + b"".join(parents)

    head = header(values, [header(parent, [])] if parent else [])
    group_at = 10 + len(head)
    set_at = group_at + 12 + len(wide("Group"))
    about = wide(name) + parameters({}) + struct.pack(">I", len(columns))
    about += b"".join(wide(n) + struct.pack(">bi", code, size) for n, code, size in columns)
    about += struct.pack(">I", len(rows))
    rows_at, table = set_at + 8 + len(about), b"".join(rows)
    start = struct.pack(">BBiI", 59, 1, 1, group_at) + head
    group = struct.pack(">IIi", 0, set_at, 1) + wide("Group")
    return start + group + struct.pack(">II", rows_at, rows_at + len(table)) + about + table


def calvin_cel(chip="Tiny"):
    values = {"affymetrix-cel-cols": COLUMNS, "affymetrix-cel-rows": ROWS}
    values["affymetrix-array-type"] = chip
    rows = [struct.pack(">f", value) for value in CELLS]
    return calvin("affymetrix-calvin-intensity", values, "Intensity", [("Intensity", 6, 4)], rows)


def text_cdf(chip="Tiny"):
    lines = ["[CDF]", "Version=GC3.0", "[Chip]", f"Name={chip}", f"Rows={ROWS}", f"Cols={COLUMNS}"]
    lines += [f"NumberOfUnits={len(UNITS)}", "[QC1]", "CellHeader=X\tY\tPROBE", "Cell1=5\t1\tN"]
    for number, (name, is_snp, blocks) in enumerate(UNITS, 1):
        lines += ["", f"[Unit{number}]", f"Name={name}", f"UnitType={2 if is_snp else 8}"]
        lines += [f"NumberBlocks={len(blocks)}"]
        for index, cells in enumerate(blocks, 1):
            lines += [f"[Unit{number}_Block{index}]", "Name=A", f"NumCells={len(cells)}"]
            lines += ["CellHeader=X\tY\tFEAT\tPBASE\tTBASE\tATOM"]
            for n, (cell, probe, target) in enumerate(cells, 1):
                lines += [f"Cell{n}={cell % COLUMNS}\t{cell // COLUMNS}\t\t{probe}\t{target}\t0"]
    return "\r\n".join([*lines, ""]).encode()


def xda_cdf(version=1, chip="Tiny"):
    head = struct.pack("<ii", 67, version)
    if version == 4:
        head += counted(b"guid") + bytes(32) + b"\1" + counted(chip.encode())
    head += struct.pack("<HHiii", COLUMNS, ROWS, len(UNITS), 0, 0)
    head += b"".join(name.encode().ljust(64, b"\0") for name, _, _ in UNITS)
    offsets, body = [], b""
    for _, is_snp, blocks in UNITS:
        offsets.append(len(head) + 4 * len(UNITS) + len(body))
        body += struct.pack("<HBiiiiB", 2 if is_snp else 5, 1, 0, len(blocks), 0, 0, 2)
        for cells in blocks:
            body += struct.pack("<iiBBii64s", 0, len(cells), 2, 1, 0, 0, b"A")
            body += bytes(4 * (version >= 2) + 2 * (version >= 3))
            for cell, probe, target in cells:
                y, x = divmod(cell, COLUMNS)
                body += struct.pack("<iHHi2s", 0, x, y, 0, (probe + target).encode())
                body += bytes(4 * (version >= 2))
    return head + struct.pack(f"<{len(offsets)}i", *offsets) + body


def cuts(data, seed=0, count=25):
    return [data[:size] for size in np.random.default_rng(seed).integers(1, len(data), count)]


def damages(data, seed=0, count=60):
    """Copies with a few bytes overwritten, at random or by a huge count."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        start = rng.integers(len(data))
        junk = rng.bytes(rng.integers(1, 5)) if rng.random() < 0.7 else b"\x7f\xff\xff\x7f"
        yield data[:start] + junk + data[start + len(junk) :]


def saved(folder, name, data):
    path = folder / name
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path
