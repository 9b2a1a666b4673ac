"""The command on arrays that NumPy writes and reads."""

import numpy as np
import pytest

PAIRS = [[5, 17], [100, 0]]
ANSWERS = "n,k,steps,ways\n5,17,4,2\n100,0,100,1\n"


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"])
def test_every_type_is_read_in_every_order(command, kind):
    for dtype in ["<" + kind, ">" + kind]:
        for order in "CF":
            np.save("q.npy", np.array(PAIRS, dtype, order=order))
            assert command("solve q.npy").stdout == ANSWERS, (dtype, order)
    np.save("a.npy", np.array([[4, 2], [100, 1]], kind))
    assert "2 right" in command("check q.npy a.npy").stdout


@pytest.mark.parametrize("align", [False, True])
def test_records_may_have_other_fields_and_padding(command, align):
    others = [("name", "U3"), ("flag", "?"), ("day", "M8[D]"), ("place", "f4", (2,))]
    records = np.zeros(2, np.dtype([("goal", "u1"), *others, ("Start", ">i8")], align=align))
    records["Start"], records["goal"] = np.transpose(PAIRS)
    np.save("q.npy", records)
    assert command("solve q.npy").stdout == ANSWERS
    np.save("a.npy", np.array([(2, 4), (1, 100)], [("ways", "u1"), ("steps", "f8")]))
    assert "2 right" in command("check q.npy a.npy").stdout


@pytest.mark.parametrize("dtype, limit", [("f2", 2**11), ("f4", 2**24), ("f8", 2**53)])
def test_a_float_that_may_be_rounded_is_a_bad_row(command, dtype, limit):
    np.save("q.npy", np.array([[limit, 0], [limit - 1, 0]], dtype))
    assert command("convert q.npy --max 1e18 --rejects log").stdout == f"n,k\n{limit - 1},0\n"


def test_tables_have_the_documented_shape(command):
    command("precompute --sources 5,2 --min 1 --max 20 -o t.npy")
    assert np.load("t.sources.npy").tolist() == [2, 5]
    tables = np.load("t.npy", mmap_mode="r")
    assert tables.shape == (2, 20, 2) and tables[1, 17 - 1].tolist() == [4, 2]
