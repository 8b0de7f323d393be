import pytest

from engine.base.errors import InputError
from engine.data.steps import ChangeKind, Condition, DropLines, KeepRows, MakeClasses, MergeLevels, apply_steps
from tests.engine.data.tables import cells, read, read_column

TABLE = read("x,ward,day\n1,East,2024-01-31\n2.5,West,2024-02-01 14:30\n,North,2024-02-02\n10,,\n")


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        (Condition("x", "≥", ("2.5",)), [1, 3]),
        (Condition("x", "<", ("2,5",)), [0]),
        (Condition("x", "≠", ("1",)), [1, 3]),
        (Condition("x", "is blank"), [2]),
        (Condition("ward", "=", ("east", "North")), [0, 2]),
        (Condition("ward", "≠", ("East",)), [1, 2]),
        (Condition("day", "≥", ("2024-02-01",)), [1, 2]),
        (Condition("day", "=", ("2024-02-01",)), [1]),
        (Condition("day", "≤", ("1 Feb 2024",)), [0, 1]),
        (Condition("day", ">", ("2024-02-01",)), [2]),
        (Condition("day", ">", ("2024-02-01 09:00",)), [1, 2]),
    ],
    ids=str,
)
def test_conditions(condition, rows):
    assert condition.holds(TABLE).nonzero()[0].tolist() == rows


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (KeepRows(Condition("x", ">", ("many",))), "a number"),
        (KeepRows(Condition("day", ">", ("01/02/2024",))), "2024-01-31"),
        (KeepRows(Condition("ward", ">", ("East",))), "holds labels"),
        (KeepRows(Condition("x", ">", ("99",))), "No row"),
        (KeepRows(Condition("wart", "is blank")), "Did you mean “ward”"),
        (ChangeKind("ward", "number"), "“East”.*lines 2 to 4"),
        (MakeClasses("x", Condition("x", "is blank")), "name of its own"),
    ],
)
def test_an_impossible_step_says_why(step, words):
    with pytest.raises(InputError, match=words):
        apply_steps(TABLE, [step])


def test_filters_add_up_and_leave_the_table_alone():
    table = apply_steps(TABLE, [KeepRows(Condition("x", "is not blank")), DropLines((2,))])
    assert (table.kept.tolist(), TABLE.kept) == ([False, True, False, True], None)


def test_two_classes_are_blank_where_their_source_is():
    table = apply_steps(TABLE, [MakeClasses("big", Condition("x", ">", ("2",)))])
    assert cells(table)["big"] == ["No", "Yes", "", "Yes"]


def test_a_merge_replays_on_a_file_with_other_levels():
    merge = MergeLevels("ward", ("East", "West"), "Sides")
    assert cells(apply_steps(TABLE, [merge]))["ward"] == ["Sides", "Sides", "North", ""]
    assert cells(apply_steps(read("ward,x\nWEST,1\nSouth,2\n"), [merge]))["ward"] == ["Sides", "South"]


def test_numbers_as_a_category_are_in_order_of_value():
    assert apply_steps(TABLE, [ChangeKind("x", "category")])["x"].levels == ("1", "2.5", "10")


@pytest.mark.parametrize("kind", ["category", "text"])
@pytest.mark.parametrize("name", ["x", "day"])
def test_a_kind_can_be_changed_and_changed_back(name, kind):
    steps = [ChangeKind(name, kind), ChangeKind(name, TABLE[name].kind)]
    assert cells(apply_steps(TABLE, steps)) == cells(TABLE)


def test_excel_s_day_numbers_become_dates():
    assert cells(apply_steps(read_column(["45370"]), [ChangeKind("x", "date")]))["x"] == ["2024-03-19"]


def test_labels_become_numbers_with_the_file_s_decimal_mark():
    table = read("x;y\n1,395;2,5\n", as_labels=("x",))
    assert cells(apply_steps(table, [ChangeKind("x", "number")]))["x"] == ["1.395"]
