"""What both reports are made of: one HTML file that holds its own style, code and data."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
import polars.selectors as cs
from markupsafe import Markup

from karyoseg.columns import Column
from karyoseg.genome.builds import Genome
from karyoseg.plots import palette
from karyoseg.plots.axis import IS_MINOR_GENE, Axis
from karyoseg.report.probes import script_json
from karyoseg.version import __version__

REPORT_NAME = "report.html"
# Joined in this order into one script, so each file may use the names of those before it.
_COMMON_SCRIPTS = (
    "dom",
    "format",
    "genome",
    "search",
    "table",
    "viewer",
    "gestures",
    "landmarks",
    "toolbar",
    "address",
)


def write_document(
    folder: Path, template: str, scripts: Sequence[str], data: dict[str, Any], **context: Any
) -> None:
    """`data` is for the scripts, and `context` for the template."""
    script = '"use strict";\n' + "\n".join(_static(f"{n}.js") for n in (*_COMMON_SCRIPTS, *scripts))
    style = _colour_variables() + _static("report.css")
    # Scripts from `file:` or `self` are the probe files. Nothing else may be loaded or sent.
    policy = (
        f"default-src 'none'; script-src {_digest(script)} 'self' file:; "
        f"style-src {_digest(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    )
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("karyoseg.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.get_template(template).stream(
        script=Markup(script),
        style=Markup(style),
        policy=policy,
        version=__version__,
        data=script_json(data | {"palette": _palette()}),
        **context,
    ).dump(str(folder / REPORT_NAME), encoding="utf-8")


def genome_data(genome: Genome, spans: pl.DataFrame) -> dict[str, Any]:
    """The chromosomes that the spans lie on, with the build's bands and genes."""
    return {
        "build": genome.build,
        "regions": Axis.covering(spans, genome).regions,
        "bands": columns_of(genome.bands),
        "genes": columns_of(genome.genes.with_columns(minor=IS_MINOR_GENE.cast(pl.Int8))),
    }


def columns_of(frame: pl.DataFrame) -> dict[str, list]:
    """A list for each column that has a value, with no more digits than a page shows."""
    floats = cs.float()
    rounded = frame.with_columns(pl.when(floats.is_finite()).then(floats.round_sig_figs(4)))
    return {column.name: column.to_list() for column in rounded if column.count()}


def meanings(columns: Sequence[Column]) -> dict[str, str]:
    return {column.name: column.meaning.replace("`", "") for column in columns}


def _palette() -> dict[str, Any]:
    return {name: value for name, value in vars(palette).items() if name.isupper()}


def _colour_variables() -> str:
    colours = palette.CALL_COLOURS | {
        "ink": palette.INK,
        "muted": palette.MUTED,
        "rule": palette.RULE,
        "shade": palette.SHADE,
        "highlight": palette.HIGHLIGHT,
    }
    return ":root{" + "".join(f"--{name}:{colour};" for name, colour in colours.items()) + "}\n"


def _static(name: str) -> str:
    return (files("karyoseg.report") / "static" / name).read_text("utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
