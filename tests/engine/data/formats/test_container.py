import gzip

import pytest

from engine.base.errors import InputError
from engine.data.formats import container
from engine.data.options import ReadOptions
from engine.data.reading import read_table
from tests.engine.data.tables import BODY, CLEAN, HEADER, NAMES, ROWS, cells, codes, saved_as, xlsx, zipped


def test_an_archive_opens_on_its_largest_table(tmp_path):
    path = tmp_path / "all.zip"
    files = {"manual.pdf": "%PDF-" * 900, "__MACOSX/._big.csv": "x" * 9000, "small.csv": "a\n1\n"}
    path.write_bytes(zipped({**files, "big.csv": HEADER + BODY}))
    table = read_table(path)
    assert (cells(table), codes(table)) == (CLEAN, ["sheet"])
    assert cells(read_table(path, ReadOptions(sheet="small.csv"))) == {"a": ["1"]}
    with pytest.raises(InputError, match="no file named"):
        read_table(path, ReadOptions(sheet="other.csv"))


def test_the_format_is_told_by_content_and_not_by_name(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(gzip.compress(xlsx({"Data": [NAMES, *ROWS]})))
    assert cells(read_table(path)) == CLEAN


@pytest.mark.parametrize("kind", ["csv", "gz", "zip", "xlsx"])
def test_too_large_a_file_is_refused(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(container, "MOST_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        read_table(saved_as(kind, tmp_path))


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(InputError, match="not found"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path)
