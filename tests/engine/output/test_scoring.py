import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter

from engine import analysis
from engine.base.errors import InputError
from engine.data.options import ReadOptions, Source
from engine.output.scoring import score_dataset, score_file, write_scored
from engine.output.table import as_aligned_text
from tests.engine.output.making import (
    MODELS,
    chances_of,
    csv_text,
    fitted,
    loans,
    read_workbook,
    scored_rows,
    write_csv,
)

HEADER = "id,age,income,region\n"
CASES = "a,30,40000,East\nb,41,35000,West\nc,52,61000,East\nd,63,28000,South\n"


@pytest.fixture
def score(tmp_path):
    def scored(text, model="binary"):
        path = tmp_path / "new.csv"
        path.write_bytes(text.encode())
        return scored_rows(fitted(model).scorer, path)

    return scored


def chances(rows):
    return [row["probability_Yes"] for row in rows]


@pytest.mark.parametrize("name", MODELS)
def test_the_training_file_scores_as_the_training_table_does(name, tmp_path):
    model = fitted(name)
    from_file = chances_of(score_file(model.scorer, write_csv(tmp_path / "loans.csv", loans())))
    np.testing.assert_array_equal(from_file, chances_of(score_dataset(model.scorer, model.work.dataset)))


def test_probabilities_follow_from_the_estimates(score):
    model = fitted("binary").result.model
    b = dict(zip((term.name for term in model.encoding.terms), model.estimates[0], strict=True))
    linear = b["(Intercept)"] + 41 * b["age"] + 35000 * b["income"] + b["region[West]"]
    assert float(chances(score(HEADER + CASES))[1]) == pytest.approx(1 / (1 + np.exp(-linear)), abs=1e-12)


def test_an_event_rate_shifts_the_odds_by_one_factor(score):
    plain = "--target default --features age region"
    p, q = (np.array(chances(score(HEADER + CASES, model)), float) for model in (plain, "shifted"))
    rate = fitted(plain).result.event_rate
    np.testing.assert_allclose(q / (1 - q) * (1 - p) / p, 0.03 / 0.97 * (1 - rate) / rate)


def test_columns_may_come_in_any_order_and_letter_case(score):
    rows = score("REGION;Income;extra;Age\n east ;40000,0;007;30\nWEST;35000,00;1,50;41\n")
    assert chances(rows) == chances(score(HEADER + CASES))[:2]
    assert [list(row.values())[:4] for row in rows] == [
        [" east ", "40000,0", "007", "30"],
        ["WEST", "35000,00", "1,50", "41"],
    ]


@pytest.mark.parametrize("ending", ["parquet", "xlsx", "txt"])
def test_other_formats_score_alike(ending, tmp_path, score):
    columns = {"region": ["East", "West", None], "age": [30, 41, 50], "income": [40000.0, 35000.0, 1.5]}
    path, lines = tmp_path / f"new.{ending}", [list(columns), *zip(*columns.values(), strict=True)]
    if ending == "parquet":
        pyarrow.parquet.write_table(pa.table(columns), path)
    elif ending == "xlsx":
        with xlsxwriter.Workbook(path) as workbook:
            sheet = workbook.add_worksheet()
            for at, line in enumerate(lines):
                sheet.write_row(at, 0, line)
    else:
        path.write_text("".join("\t".join(str(cell or "") for cell in line) + "\n" for line in lines), "utf-16")
    assert chances(scored_rows(fitted("binary").scorer, path)) == [*chances(score(HEADER + CASES))[:2], ""]


def test_typed_numbers_match_labels_that_were_text_in_training(tmp_path):
    records = [
        {"children": ("0", "1", "2", "3+")[at % 4], "default": each["default"]} for at, each in enumerate(loans())
    ]
    scorer = fitted("--target default --features children", Source("t.csv", content=csv_text(records).encode())).scorer
    pyarrow.parquet.write_table(pa.table({"children": [0, 2, 1, None]}), tmp_path / "new.parquet")
    text = write_csv(tmp_path / "new.csv", [{"id": "a" + cell, "children": cell} for cell in ("0", "2", "1", "")])
    assert chances(scored_rows(scorer, tmp_path / "new.parquet")) == chances(scored_rows(scorer, text))


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("e,,100,East", "age is blank"),
        ("e,NA,100,East", "age is blank"),
        ("e,old,100,East", "age: “old” is not a usable number"),
        ("e,inf,100,East", "age: “inf” is not a usable number"),
        ("e,30,100,Atlantis", "region: “Atlantis” is a level never seen in training"),
        ("e,30", "income is blank; region is blank"),
        ("e,30,1,000,East", "the row has too many fields"),
        (",,,", "the row is empty"),
        ("", "the row is empty"),
    ],
)
@pytest.mark.parametrize("place", [0, 2])
def test_a_row_that_cannot_be_scored_keeps_its_place_and_says_why(line, note, place, score):
    lines = CASES.splitlines()
    lines.insert(place, line)
    rows = score(HEADER + "\n".join(lines) + "\n")
    odd = rows.pop(place)
    assert (odd["probability_Yes"], odd["predicted"]) == ("", "")
    assert odd["note"].startswith(note)
    assert rows == score(HEADER + CASES)


@pytest.mark.parametrize("last", ["Total,186,164000,", "Source: the branch ledger", "e,,,"])
def test_a_last_row_like_a_note_is_kept_without_a_score(last, score):
    *rows, odd = score(f"{HEADER}{CASES}{last}\n\n\n")
    assert rows == score(HEADER + CASES)
    assert (odd["id"], odd["predicted"]) == (last.split(",")[0], "")
    assert odd["note"]


def test_a_first_row_like_units_is_kept(score):
    rows = score(f"{HEADER}e,unknown,unknown,\n{CASES}")
    assert [row["id"] for row in rows] == list("eabcd")


def test_titles_above_the_header_are_no_rows(score):
    assert score(f"Applications in March\n\n{HEADER}{CASES}") == score(HEADER + CASES)


def test_filling_is_for_blanks_and_not_for_words_or_empty_rows(score):
    rows = score("debt,job,region\n,,East\nlots,clerk,East\n,,\n1,clerk,\n1,nurse,West\n", "filled")
    assert [bool(row["predicted"]) for row in rows] == [True, False, False, False, True]


def test_a_word_in_a_filled_coded_category_is_not_a_blank(tmp_path):
    records = [{**each, "branch": "" if at % 5 == 0 else each["branch"]} for at, each in enumerate(loans())]
    source = Source("gaps.csv", content=csv_text(records).encode())
    scorer = fitted("--target default --features branch age --categorical branch --missing fill", source).scorer
    (tmp_path / "new.csv").write_text("branch,age\n7,30\n,30\nseven,30\n10,40\n")
    rows = scored_rows(scorer, tmp_path / "new.csv")
    assert [bool(row["predicted"]) for row in rows] == [True, True, False, True]


@pytest.mark.parametrize(
    ("features", "text", "scored"),
    [
        ("age income region", "age,income,region\n30,40000,East", [True]),
        ("age income region", "age,income,region\n,,East\n", [False]),
        ("age income region", "age,income,region\nn/a,none,East\n", [False]),
        ("age", "age\n30\n", [True]),
        ("age", "age\n30\n\n50\n", [True, False, True]),
        ("region", "region\nEast\n", [True]),
        ("region owner", "region,owner\nEast,Yes\n", [True]),
        ("region owner", "region,owner,2023,2024\nEast,Yes,5,6\nEast,No,7,8\n", [True, True]),
        ("income", "income\n20240131\n20231201\n", [True, True]),
        ("income age", "income,age\n2024-01-31,3\n2023-12-01,4\n", [False, False]),
    ],
)
def test_tiny_files(features, text, scored, score):
    assert [bool(row["predicted"]) for row in score(text, f"--target default --features {features}")] == scored


def test_a_missing_column_is_named(score):
    with pytest.raises(InputError, match="no columns “income” and “region”"):
        score("age,salary\n30,1\n40,2\n")


def test_steps_are_replayed_but_no_filter_removes_a_row(score):
    options = "--target default --features old region --make old age above 50 --merge region Coast East West"
    rows = score(HEADER + CASES, f"{options} --where income above 30000 --drop-lines 2 3")
    assert all(chances(rows))
    assert chances(rows)[0] == chances(rows)[1] != chances(rows)[2]


def test_the_results_keep_their_names_and_cells_stay_text(score):
    rows = score('note,age,income,region\n=1+1,30,-5,East\n"a,""b""\nc",41,+7,West\n')
    assert [(row["note.1"], row["income"], row["note"]) for row in rows] == [
        ("'=1+1", "-5", ""),
        ('a,"b"\nc', "+7", ""),
    ]


def test_a_workbook_holds_numbers_as_numbers_and_codes_as_text(tmp_path):
    (tmp_path / "new.csv").write_text(f"{HEADER}007,30,40000.5,East\n=1+1,41,35000,West\n")
    write_scored(score_file(fitted("binary").scorer, tmp_path / "new.csv"), tmp_path / "out.xlsx", [])
    rows = read_workbook(tmp_path / "out.xlsx")
    assert [row[:3] for row in rows[1:]] == [["007", 30, 40000.5], ["=1+1", 41, 35000]]
    assert sum(rows[1][4:6]) == pytest.approx(1)


@pytest.mark.parametrize(
    "name",
    [
        "binary",
        "ordinal",
        "multinomial",
        "--target default --features age --weights count",
        "--target count --features age --trials trials",
        "--target old --features income --make old age above 50",
    ],
)
def test_performance_on_the_training_file_is_the_training_performance(name, tmp_path):
    scored = score_file(fitted(name).scorer, write_csv(tmp_path / "loans.csv", loans()))
    assert scored.performance.log_loss == pytest.approx(analysis.assess(fitted(name).result).training.log_loss)
    assert "scored rows" in as_aligned_text(scored.tables()[0])


@pytest.mark.parametrize("outcome", ["No", "", "pending"])
def test_a_target_with_one_class_or_none_is_no_obstacle(outcome, tmp_path):
    path = write_csv(tmp_path / "new.csv", [{**each, "default": outcome} for each in loans(20)])
    scored = score_file(fitted("binary").scorer, path)
    assert (scored.unscored, len(scored.tables())) == (0, outcome == "No")


def test_drift_names_only_the_feature_that_moved(tmp_path):
    def drifted(records):
        notices = score_file(fitted("binary").scorer, write_csv(tmp_path / "new.csv", records)).notices
        return [notice.columns for notice in notices if notice.code == "drift"]

    assert drifted(loans(200, seed=3)) == []
    assert drifted([{**each, "age": str(int(each["age"]) + 20)} for each in loans(200, seed=3)]) == [("age",)]


def test_reading_options_add_to_the_recorded_ones(tmp_path):
    path = write_csv(
        tmp_path / "new.csv", [{"score": a, "age": b} for a, b in (("-999", "30"), ("5", "0"), ("5", "30"))]
    )
    assert score_file(fitted("missing codes").scorer, path, ReadOptions(missing_codes=("age=0",))).unscored == 2
