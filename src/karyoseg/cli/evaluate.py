"""`karyoseg evaluate`."""

from json import dumps
from pathlib import Path

REPORT = """\
Edges: {true_edges} true, {found_edges} found, {matched_edges} matched within {tolerance} probes
  sensitivity {sensitivity:.3f}   FDR {fdr:.3f}   F1 {f1:.3f}

Gains and losses  precision  recall
  by probe        {probe_precision:9.3f}  {probe_recall:6.3f}
  by region       {region_precision:9.3f}  {region_recall:6.3f}
  hybrid          {hybrid_precision:9.3f}  {hybrid_recall:6.3f}   f {f:.3f}"""


def evaluate(
    found: Path,
    /,
    *,
    truth: Path,
    tolerance: int = 5,
    threshold: float | None = None,
    json: bool = False,
) -> None:
    """Score any tool's SEG file against known truth.

    Parameters
    ----------
    found
        A SEG file, or the folder of a run.
    truth
        The folder that `karyoseg simulate` wrote.
    tolerance
        How many probes a found edge may lie from a true one.
    threshold
        How far from the baseline, in log2, a segment counts as a gain or loss. By default 0.2, or
        half the sample's least true change if that is less.
    json
        Print one JSON object.
    """
    from karyoseg.pipeline.evaluate import evaluate as score_file

    scores = score_file(found, truth, tolerance=tolerance, threshold=threshold).to_dict()
    figures = scores | {"tolerance": tolerance}
    print(dumps(figures) if json else REPORT.format(**figures))
