"""Small inputs with known answers, for tests of whole jobs."""

import numpy as np
import polars as pl

SPACING = 50_000


def long_table(names, probes=600, seed=0):
    """Three chromosomes a sample, with one copy lost over the middle third of chromosome 2."""
    frames = []
    for name in names:
        rng = np.random.default_rng([seed, *name.encode()])
        for chromosome in "123":
            log2 = rng.normal(0, 0.08, probes)
            if chromosome == "2":
                log2[probes // 3 : 2 * probes // 3] -= 0.6
            position = SPACING * np.arange(1, probes + 1)
            columns = {"chromosome": chromosome, "position": position, "log2": log2.round(4)}
            frames.append(pl.DataFrame({"sample": name} | columns))
    return pl.concat(frames)


def write_table(path, table):
    table.write_csv(path, separator="\t")
    return path


def read_table(path):
    texts = dict.fromkeys(("sample", "ID", "chromosome", "chrom"), pl.String)
    return pl.read_csv(path, separator="\t", schema_overrides=texts, infer_schema_length=None)


def visible_files(folder):
    """Every file that a user sees in a folder, with its bytes."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        str(path): (folder / path).read_bytes()
        for path in paths
        if not path.parts[0].startswith(".")
    }
