import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from kwcore import InputError
from kwcore.export.xlsx import MAX_SHEET_COLUMNS, xlsx

TEXTS = [
    "=1+1",
    "{=A1}",
    "https://example.com",
    "007",
    "2024-01",
    "+4479",
    "<r><t>x</t></r>",
    " 気温 ",
    "a\nb",
]


def test_text_stays_text_and_numbers_numbers():
    frame = pd.DataFrame([TEXTS, [1.5, 2, np.nan, None, pd.NA, True, np.inf, -0.1, 0]], columns=TEXTS)
    header, texts, others = openpyxl.load_workbook(io.BytesIO(xlsx({"Rows": frame})))["Rows"].rows
    for row in (header, texts):
        assert [(cell.value, cell.data_type, cell.hyperlink) for cell in row] == [
            (t, "s", None) for t in TEXTS
        ]
    assert [cell.value for cell in others] == [1.5, 2, None, None, None, True, "inf", -0.1, 0]


@pytest.mark.parametrize(
    "frame", [pd.DataFrame(np.zeros((1, MAX_SHEET_COLUMNS + 1))), pd.DataFrame(["x" * 40_000])]
)
def test_nothing_is_cut_off_in_silence(frame):
    with pytest.raises(InputError, match="CSV"):
        xlsx({"Rows": frame})
