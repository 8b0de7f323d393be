import pytest

from engine.data.options import Source
from engine.data.reading import read_table
from engine.work import Work


def test_a_likely_missing_code_is_kept_pointed_out_and_one_click_from_missing():
    table = read_table(Source.pasted("level,score\n2.5,97\n-200,99\n3.1,99\n-200,60\n0.4,12\n"))
    [notice] = table.notices
    assert (notice.code, notice.columns, table["level"].missing) == ("likely_code", ("level",), 0)
    assert [column.missing for column in Work.on(table).fixed(notice.fix).table.columns] == [2, 0]


@pytest.mark.parametrize("cell", ["€5", "−5", "5 °C", "£5"])
def test_a_column_of_symbols_in_utf8_is_not_taken_for_a_code_page(tmp_path, cell):
    rows = "".join(f"{cell.replace('5', str(at))},{at % 2}\n" for at in range(1, 40))
    (path := tmp_path / "symbols.csv").write_text(f"x,y\n{rows}", encoding="utf-8")
    table = read_table(path)
    assert (table.found.encoding, table["x"].kind) == ("utf-8", "number")
