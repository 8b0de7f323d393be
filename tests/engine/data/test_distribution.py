from engine.data.distribution import distribution_of, row_order
from engine.data.steps import DropLines, apply_steps
from tests.engine.data.tables import read

TABLE = read("x,g,none\n3,b,\n,a,\n1,,\n2,b,\n")


def test_a_summary_counts_only_the_kept_rows():
    table = apply_steps(TABLE, [DropLines((2,))])
    numbers = distribution_of(table, table["x"])
    assert (numbers.missing, numbers.bars.sum(), dict(numbers.facts)["Mean"]) == (1, 2, "1.5")
    assert distribution_of(table, table["g"]).bars.tolist() == [1, 1]
    assert distribution_of(table, table["none"]).brief == "empty"


def test_blanks_sort_last_either_way():
    assert row_order(TABLE, "x", False).tolist() == [2, 3, 0, 1]
    assert row_order(TABLE, "x", True).tolist() == [0, 3, 2, 1]
    assert row_order(TABLE, "g", True).tolist() == [0, 3, 1, 2]
