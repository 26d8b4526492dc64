import pandas as pd

from simlearn.io.writing import to_csv


def test_no_formula_survives_a_download_and_numbers_do():
    frame = pd.DataFrame({"label": ["=1+1", "@SUM(A1)", "-2+3", "\t=x", "-1", "+1", "a=b"], "margin": -0.5})
    cells = [line.split(",") for line in to_csv(frame).decode().splitlines()[1:]]
    assert [label for label, _ in cells] == ["'=1+1", "'@SUM(A1)", "'-2+3", "'\t=x", "-1", "+1", "a=b"]
    assert {margin for _, margin in cells} == {"-0.5"}
