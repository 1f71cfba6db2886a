"""`karyoseg plot`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from karyoseg.cli import common
from karyoseg.pipeline.options import keywords
from karyoseg.plots.options import PlotOptions


def plot(
    folder: Path,
    /,
    *,
    output: common.Output,
    dpi: int = 300,
    figure: Annotated[PlotOptions | None, Parameter(name="*")] = None,
) -> None:
    """Draw a figure from a finished run or cohort.

    Parameters
    ----------
    folder
        What `karyoseg run` or `karyoseg cohort` wrote.
    output
        The file to write, ending in .png, .svg or .pdf.
    dpi
        Dots an inch, in a PNG and in the dense parts of an SVG or PDF.
    """
    from karyoseg.pipeline.figures import plot as draw

    draw(folder, output, dpi=dpi, **keywords(figure))
    common.finish(f"Wrote {output}", [])
