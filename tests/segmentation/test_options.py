from typing import Annotated

import numpy as np
import pytest
from cyclopts import App, Parameter

from karyoseg.errors import KaryosegError
from karyoseg.segmentation.options import SegmentOptions


@pytest.mark.parametrize("words", [["--means=-0.4,0,0.4"], ["--means", "-0.4,0,0.4"]])
def test_means_parse_as_one_comma_separated_word(words):
    app = App(result_action="return_value")

    @app.default
    def command(
        *inputs: str, options: Annotated[SegmentOptions | None, Parameter(name="*")] = None
    ):
        return inputs, options.means

    assert app(["--method", "crp", *words, "a.tsv"]) == (("a.tsv",), (-0.4, 0, 0.4))


def test_values_from_python_become_plain():
    options = SegmentOptions(method="crp", means=np.array([0, 1]), sds=0.2, window=np.int32(3))
    assert repr((options.means, options.sds, options.window)) == "((0.0, 1.0), (0.2,), 3)"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "cbs"}, "--method must be"),
        ({"span": 25}, "--span does not apply to the auto method. Add --method faseg"),
        ({"method": "faseg", "sensitivity": 2}, "--sensitivity does not apply"),
        ({"sensitivity": float("nan")}, "--sensitivity must be above 0"),
        ({"method": "faseg", "p_value": 5}, "--p-value must be"),
        ({"method": "faseg", "span": 0.3}, "--span must be a whole number"),
        ({"method": "crp", "means": (0.4, 0)}, "--means must be 2 to 64 rising"),
        ({"method": "crp", "means": "abc"}, "--means must be"),
        ({"method": "crp", "sds": ()}, "--sds must be"),
        ({"method": "crp", "means": (0, 1, 2), "sds": (1, 1)}, "--sds takes one value"),
        ({"method": "crp", "copies": (1, 2)}, "--copies takes one value"),
        ({"method": "crp", "means": (0, 1), "known_regions": "a.bed"}, "not both"),
    ],
)
def test_bad_options_name_their_flag(options, message):
    with pytest.raises(KaryosegError, match=message):
        SegmentOptions(**options)
