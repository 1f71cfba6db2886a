"""The samples' summaries as a MultiQC custom-content table."""

import html
import json
from pathlib import Path

import polars as pl

from karyoseg.calling.tables import SAMPLE_COLUMNS

# The columns shown, and how many decimals each has; text has none.
_DECIMALS = {
    "qc": None,
    "sex": None,
    "purity": 2,
    "ploidy": 2,
    "noise": 3,
    "waviness": 3,
    "missing": 3,
    "gains": 0,
    "losses": 0,
    "fraction_altered": 3,
    "qc_reason": None,
}


def write_multiqc(path: Path, samples: pl.DataFrame) -> None:
    """MultiQC finds the file if its name ends in `_mqc.json`."""
    meanings = {column.name: column.meaning.replace("`", "") for column in SAMPLE_COLUMNS}
    headers = {
        name: {"title": name.replace("_", " "), "description": meanings[name]}
        | ({} if decimals is None else {"format": f"{{:,.{decimals}f}}"})
        for name, decimals in _DECIMALS.items()
    }
    data = {
        _cell(row["sample"]): {name: _cell(row[name]) for name in headers if row[name] is not None}
        for row in samples.fill_nan(None).iter_rows(named=True)
    }
    content = {
        "id": "karyoseg",
        "section_name": "karyoseg",
        "description": "Copy-number quality and findings by sample.",
        "plot_type": "table",
        "pconfig": {"id": "karyoseg_samples", "title": "karyoseg: samples"},
        "headers": headers,
        "data": data,
    }
    path.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def _cell(value: str | float) -> str | float:
    # MultiQC puts cells into its page as HTML.
    return html.escape(value) if isinstance(value, str) else round(value, 4)
