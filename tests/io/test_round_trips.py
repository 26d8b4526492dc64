"""Random matrices survive every form, and damage raises nothing but InputError."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from simlearn.errors import InputError
from simlearn.io import Graph, Matrix, Table, read_labels, read_matrix
from tests.io.uploads import DISTANCES, IDS, assert_matrix, read, upload
from tests.io.writers import BINARY_FORMS, FORMS, TEXT_FORMS

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

ITEM_FILES = [
    'id,size,colour,class\nx1,1.5,red,a\nx2,NA,"dark, red",b\nx3,2,red,a\n',
    "@relation r\n@attribute 'a b' real\n@attribute c {x,'y z'}\n@data\n1.5,x\n?,'y z'\n{0 2,1 x}\n",
    "+1 1:0.5 3:2\n-1 qid:2 2:1 # note\n",
    ">a first\nACGT\nAC\n>b\nGGT\n",
    'graph [\n node [ id 0 label "a" value 1 ]\n node [ id 1 ]\n edge [ source 0 target 1 weight 2 ]\n]\n',
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    '<graph><node id="a"/><edge source="a" target="b"/></graph></graphml>',
    "# source target\n1 2\n2 3\n3 1\n1 4\n",
    "#\n 1: a 100 20\n 2: b 20 100\n",
    "a\tb\t90.0\t10\t1\t0\t1\t10\t1\t10\t1e-5\t30.5\na\ta\t100\t10\t0\t0\t1\t10\t1\t10\t1e-9\t40\n",
]
TEXTS = [form.write(DISTANCES, IDS) for form in TEXT_FORMS.values()] + [text.encode() for text in ITEM_FILES]
SCRAPS = [*(bytes([byte]) for byte in b'\n\n\t ,;"#.-:019ex{\x00\xff'), b"", b"", b"NA", b"inf", b"1e999", b"9" * 30]
edits = st.lists(
    st.tuples(st.integers(0, 9999), st.sampled_from([0, 1, 1, 2, 9, 9999]), st.sampled_from(SCRAPS)),
    min_size=1,
    max_size=4,
)


@st.composite
def distance_matrices(draw):
    side = draw(st.integers(4, 9))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    scale, decimals = draw(st.sampled_from([(1, 3), (1, 12), (50, 1), (1e4, 2), (1e-5, 9), (1e3, 0)]))
    half = np.triu(np.round(rng.uniform(0.1, 1, (side, side)) * scale, decimals), 1)
    pattern = draw(st.sampled_from(["s{}", "é_{}", "gi|{}|x", "{}A7", "00{}", "L{}.fa"]))
    return half + half.T, [pattern.format(number + 1) for number in rng.permutation(side)]


@pytest.mark.parametrize("form", FORMS)
@settings(seeded, max_examples=6)
@given(distance_matrices())
def test_a_matrix_is_read_back(form, drawn):
    values, ids = drawn
    write, keeps_ids, order = FORMS[form]
    file = upload(write(values, ids))
    assert_matrix(read_matrix(file, kind="distance", order=order), values, ids if keeps_ids else None)
    unasked = read(file, order=order)
    assert isinstance(unasked, Matrix)
    apart = ~np.eye(len(ids), dtype=bool)
    np.testing.assert_array_equal(unasked.values[apart], values[apart])
    assert unasked.kind != "similarity" or form == "LIBSVM"


def damage(content, edits):
    for position, length, scrap in edits:
        position %= len(content) + 1
        content = content[:position] + scrap + content[position + length :]
    return content


def assert_read_or_refused(content):
    for kind in (None, "distance", "items"):
        with suppress(InputError):
            reading = read(upload(content), kind=kind, order="upper" if kind == "distance" else None)
            if isinstance(reading, Matrix):
                assert reading.values.shape == (len(reading.row_ids), len(reading.column_ids))
            elif isinstance(reading, Graph):
                assert reading.adjacency.shape == (len(reading.ids),) * 2
            else:
                assert reading.frame.columns.is_unique
    with suppress(InputError):
        assert isinstance(read_labels(upload(content), known_ids=IDS, expected_rows=4), Table)


@settings(seeded, max_examples=150)
@given(st.sampled_from(TEXTS), edits)
def test_damaged_text_raises_only_input_errors(content, edits):
    assert_read_or_refused(damage(content, edits))


@pytest.mark.parametrize("form", BINARY_FORMS)
def test_a_binary_file_that_is_cut_short_is_refused(form):
    content = BINARY_FORMS[form].write(DISTANCES, IDS)
    for length in (7, len(content) // 3, len(content) - 9):
        with pytest.raises(InputError):
            read_matrix(upload(content[:length]), order="upper")
