import pytest

from engine.base.errors import InputError
from engine.data.limits import MOST_COLUMNS
from tests.engine.data.tables import BODY, CLEAN, HEADER, cells, codes, notice, read

TEXT = HEADER + BODY
SPELLINGS = {
    "sep line": "sep=;\n" + TEXT.replace(",", ";"),
    "padded": TEXT.replace(",", " , "),
    "padded quotes": TEXT.replace(",East", ', "East"'),
    "trailing separators under the header": HEADER + BODY.replace("\n", ",\n"),
    "no last line end": TEXT.rstrip(),
    "doubled returns": TEXT.replace("\n", "\r\r\n"),
    "DOS end mark": TEXT + "\x1a",
    "zero padding": TEXT + "\0" * 100,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_give_the_clean_table(spelling):
    assert cells(read(SPELLINGS[spelling])) == CLEAN


def test_columns_lined_up_with_spaces():
    table = read('  a    b c\r\n  1  2.5 "x y" \r\n 14    5 z\r\n', separator=" ")
    assert cells(table) == {"a": ["1", "14"], "b": ["2.5", "5"], "c": ["x y", "z"]}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('a,b,c\n1,"x,2\n2,y,3\n3,z,4\n', 2),
        ('a,b\n1,"x\n2,y\n3,"z\n4,w\n', 2),
        ('a,b,c\r\n1,x,2\r\n1,x,"2\r\n2,y\r\n3,z,4', 3),
        ('a,"b,c\n1,x,2\n2,y,3\n', 1),
        ('a\rx\r"y\rz\r', 3),
    ],
)
def test_an_unclosed_quote_is_refused_until_quotes_are_off(text, line):
    with pytest.raises(InputError, match=f"line {line} .*quote"):
        read(text, separator=",")
    assert read(text, separator=",", quotes=False, header_line=1).rows == len(text.splitlines()) - 1


def test_quotes_inside_cells_are_plain_characters():
    assert cells(read('a,b\n1,5" pipe\n2,"x\ny"\n3,6" pipe\n'))["b"] == ['5" pipe', "x\ny", '6" pipe']


def test_a_cell_may_hold_lines_full_of_separators():
    table = read('id,address,y\n1,"1 Main St, A, B\nTown, ST, US",yes\n2,x,no\n')
    assert (table.lines.tolist(), codes(table)) == ([2, 4], [])


def test_ditto_marks_that_join_two_rows_are_pointed_out():
    assert "line 3" in notice(read('a,b,c\n1,x,2\n2,",3\n3,",4\n4,y,5\n'), "malformed_rows").message


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"a,b\n", "no rows"),
        (bytes(range(256)) * 4, "binary data"),
        (TEXT.encode("utf-16-le"), "encoding"),
        (b'[{"a": 1},\n{"a": 2}]', "JSON"),
        (b"<html><table>\n<tr><td>1", "web page"),
        (b"%PDF-1.4\n1 0 obj\n", "PDF"),
        (b"sep=,\n" + b"1," * MOST_COLUMNS + b"1\n", "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused_by_name(content, words):
    with pytest.raises(InputError, match=f"table.csv.*{words}"):
        read(content)


def test_the_user_s_encoding_is_used_and_checked():
    assert cells(read(TEXT.encode("utf-16-le"), encoding="utf-16-le")) == CLEAN
    with pytest.raises(InputError, match="Line 3"):
        read("a\nb\né\n".encode("cp1252"), encoding="utf-8")
    with pytest.raises(InputError, match="not a known encoding"):
        read(TEXT, encoding="zlib")
