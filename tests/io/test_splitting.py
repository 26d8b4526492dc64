import numpy as np
import pytest

from simlearn.io.cells import splitting
from simlearn.io.cells.records import split_records

CELLS = ["1.5", "é", "", '"a"', '""', "x y"]
ODD_CELLS = ['"a,b"', '"a""b"', '"two\nlines"', ' "a" ', '5"', "#1", "% c", "\n", "\n \n", "9" * 5000]


@pytest.mark.parametrize("delimiter", [",", "\t", " ", "\0"])
@pytest.mark.parametrize("seed", range(5))
def test_blocks_give_what_single_lines_do(monkeypatch, delimiter, seed):
    monkeypatch.setattr(splitting, "_BLOCK_LINES", 100)
    rng = np.random.default_rng(seed)
    cells = rng.choice(np.array(CELLS, object), (2000, 3))
    cells[rng.choice(2000, 10), rng.choice(3, 10)] = ODD_CELLS
    cells[99, 0] = '"over the\nend of a block"'
    lines = "\n".join(map(delimiter.join, cells if delimiter != "\0" else cells[:, :1])).split("\n")
    expected = list(split_records(lines, delimiter))
    split = splitting.split_all(lines, delimiter)
    assert list(zip(split.lines.tolist(), split.records, strict=True)) == expected
