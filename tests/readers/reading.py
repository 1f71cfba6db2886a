"""Small tables, and ways to read them, for the readers' tests."""

import numpy as np
import polars as pl

from karyoseg.readers.api import read_inputs
from karyoseg.readers.options import ReadOptions


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def table(text):
    """Lines of words as tab-separated text."""
    return "".join("\t".join(line.split()) + "\n" for line in text.strip().splitlines())


def contents(*paths, build=None, keep_names=False, **options):
    (only,) = read_inputs(paths, ReadOptions(**options), build, keep_names=keep_names)
    return only


def profiles(*paths, **options):
    file = contents(*paths, **options)
    assert file.error is None, file.error
    return {profile.name: profile for profile in file.samples}


def only_profile(*paths, **options):
    (profile,) = profiles(*paths, **options).values()
    return profile


def error(*paths, **options):
    file = contents(*paths, **options)
    assert file.error is not None, file.summary
    assert list(file.samples) == []
    assert any(path.name in file.error for path in [*paths, options.get("probes") or paths[0]])
    return file.error


def long_frame(*paths, **options):
    found = profiles(*paths, **options)
    return pl.concat([found[name].to_frame() for name in sorted(found)], how="diagonal")


def rows(profile):
    """Chromosome, position, log2 and any BAF, to four decimals."""
    frame = profile.to_frame().drop("sample")
    return frame.with_columns(pl.col(pl.Float32).cast(pl.Float64).round(4)).rows()


def clean_wide(probes=60, seed=0):
    """Two samples on three chromosomes."""
    random = np.random.default_rng(seed)
    count = 3 * probes
    return pl.DataFrame(
        {
            "probe": [f"rs{index}" for index in range(count)],
            "chromosome": np.repeat(["1", "10", "X"], probes),
            "position": np.tile(np.arange(1, probes + 1) * 100_000, 3),
            "002018": random.normal(0, 0.3, count).round(3),
            "Müller-A b": random.normal(0, 0.3, count).round(3),
        }
    )


def as_long(wide):
    long = wide.drop("probe").unpivot(
        index=["chromosome", "position"], variable_name="sample", value_name="log2"
    )
    return long.select("sample", "chromosome", "position", pl.col("log2").cast(pl.Float32))


def tsv(frame, **options):
    return frame.write_csv(**{"separator": "\t"} | options)
