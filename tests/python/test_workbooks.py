"""Reads workbooks as XlsxWriter, openpyxl, pandas and Polars write them."""

import datetime as dt
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

ROWS = [[5, 17], [1, 2]]
ANSWERS = "n,k,steps,ways\n5,17,4,2\n1,2,1,2\n"


@pytest.fixture
def solve(binary, tmp_path, monkeypatch):
    """Solves q.xlsx, and returns the output and the messages."""
    monkeypatch.chdir(tmp_path)

    def run(flags="", code=0):
        command = [binary, "solve", "q.xlsx", *flags.split()]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
        assert ran.returncode == code, ran.stderr
        return ran.stdout, ran.stderr

    return run


def save(merged=(), formats=None, **sheets):
    """Saves q.xlsx with openpyxl. The merged ranges and the formats are of the last sheet."""
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    for cell, code in (formats or {}).items():
        sheet[cell].number_format = code
    workbook.save("q.xlsx")


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
@pytest.mark.parametrize("names", [["n", "k"], ["here", "there"]])
@pytest.mark.parametrize("index", [False, True])
def test_pandas_may_start_a_table_anywhere(solve, engine, names, index):
    frame = pd.DataFrame(ROWS, columns=names)
    frame.to_excel("q.xlsx", engine=engine, index=index, startrow=3, startcol=3)
    assert solve() == (ANSWERS, "")


@pytest.mark.parametrize(
    "rows",
    [
        [["2024 trips"], [], [None, None, "a", "b"], [None, None, 5, 17], [None, None, 1, 2]],
        [["Trips"], [None, 5, None, 17], [None, 1, None, 2]],
        [["Week", 3, "of", 52], ["id", "To", "From"], ["a", "17", 5], ["b", 2, " 1 "]],
        [["n", "k"], [5, 17], ["N", "K"], [1, 2]],
        [["k,n"], ["17,5"], ['"2",1']],
    ],
)
def test_a_table_is_found_among_titles(solve, rows):
    save(S=rows)
    assert solve()[0] == ANSWERS


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["a", "b", "c"], [1, 5, 17]], "--columns"),
        ([[None, 5, 17], [1, 2, 3]], "--columns"),
        ([[5, "1x"], [5, 17]], "line 1: column 2"),
        ([[5, "1x"], ["n", "k"], [5, 17]], "above the header"),
        ([["a", "b"], ["tbd", "tbd"], [5, 17]], "line 2"),
        ([["a", "b"], [5, 17], ["b", "a"], [17, 5]], "different header"),
        ([["n,k"], ["5,1,000"]], "over 2 cells"),
        ([["Trip planner"]], "no two columns"),
    ],
)
def test_an_unclear_table_is_refused(solve, rows, cause):
    save(S=rows)
    message = solve(code=1)[1]
    assert "q.xlsx: sheet `S`: " in message
    assert cause in message


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        (1.234, "`1.234` is not a whole number"),
        (2**53 + 2, "Excel may have rounded it"),
        ("=1+1", "`=1+1` was never computed"),
        ("1,000", "--decimal"),
        (dt.date(2024, 1, 2), "`2024-01-02` is not a number"),
        (True, "`TRUE` is not a number"),
        (None, "--append"),
    ],
)
def test_a_bad_cell_is_named_by_its_row_in_the_sheet(solve, cell, reason):
    save(Queries=[[], ["note", "n", "k"], ["two\nlines", 5, 17], ["x", 5, cell]])
    message = solve("--max 1e18", code=1)[1]
    assert "line 4: column 3" in message
    assert reason in message


def test_a_formula_that_xlsxwriter_saves_as_0_is_a_bad_row(solve):
    with xlsxwriter.Workbook("q.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column("A1", ["n", 5, 5, 5, 5, 1])
        sheet.write_column("B1", ["k", "=A2+12"])
        sheet.write_formula("B3", "=A3+12", value=17)
        sheet.write_array_formula("B4:B5", "{=A4:A5*2}")
        sheet.write("B6", 0)
    assert solve("--rejects log --fields row,k")[0] == "row,k\n1,17\n4,0\n"
    assert Path("log").read_text().count("never computed") == 3


def test_the_totals_row_of_polars_is_a_footer(solve):
    frame = pl.DataFrame(ROWS, schema=["n", "k"], orient="row")
    frame.write_excel("q.xlsx", column_totals=True, formulas={"sum": "=[@n]+[@k]"}, position="B2")
    assert solve() == (ANSWERS, "")
    assert "footers passed over: 1" in solve("--stats")[1]
    assert solve("--keep sum --fields k --verbatim")[0].count('\n"=') == 2


def test_the_totals_of_another_table_drop_no_query(solve):
    with xlsxwriter.Workbook("q.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate([["n", "k"], *ROWS]):
            sheet.write_row(index, 0, row)
        sheet.add_table("D1:D3", {"data": [[9]], "total_row": True})
    assert solve() == (ANSWERS, "")


def test_a_merged_cell_is_in_each_of_its_rows(solve):
    frame = pd.DataFrame({"n": [5, 5, 1], "k": [17, 5, 2], "id": list("abc")})
    frame.set_index(["n", "k"]).to_excel("q.xlsx")
    assert solve("--append --fields steps")[0] == "n,k,id,steps\n5,17,a,4\n5,5,b,0\n1,2,c,1\n"

    rows = [["Trips"], ["n", "k", "notes"], [None, None, "by"], [5, 17, "me"], [1, 2]]
    save(S=rows, merged=["A1:C1", "A2:A3", "B2:B3", "C4:C9"])
    assert solve("--keep notes --fields k") == ("notes,k\nme,17\nme,2\n", "")
    save(S=[["n", "k"], [5]], merged=["A2:B2"])
    assert "line 2: column 2" in solve(code=1)[1]


def test_the_first_sheet_with_queries_is_read(solve):
    cover = [["Trip planner"], ["Author", "Ann"], ["Year", 2024]]
    save(About=cover, Trips=[["n", "k"]])
    assert solve() == ("n,k,steps,ways\n", "")
    save(About=cover, Trips=[["n", "k"], *ROWS], Notes=[["none"]])
    assert solve() == (ANSWERS, "")
    save(Wide=[[1, 2, 3]], Bad=[["n", "k"], ["tbd"]], March=ROWS, April=[["n"], [1000]], May=ROWS)
    output, warnings = solve()
    assert output == ANSWERS
    assert [line.split("`")[3] for line in warnings.splitlines()] == ["Wide", "Bad", "May"]
    assert solve("--sheet april --target 0 --fields steps") == ("steps\n1000\n", "")
    assert "`March`, `April`" in solve("--sheet none", code=1)[1]


def test_kept_cells_are_what_excel_shows(solve):
    cells = [
        (0.1 + 0.2, "General", "0.3"),
        (12, "0 km", "12"),
        (0.5, "h:mm", "12:00:00"),
        (1.5, "[h]:mm:ss.00", "36:00:00"),
        (dt.date(1850, 3, 1), "yyyy-mm-dd", "1850-03-01"),
        (0.5, "[$-409]d/m/yy h:mm", "1899-12-30 12:00:00"),
        (dt.datetime(2024, 1, 2, 3, 4, 5), "yyyy-mm-dd hh:mm:ss.000", "2024-01-02 03:04:05"),
        ("a,\nb", "@", '"a,\nb"'),
        ("# 8", "@", "# 8"),
    ]
    formats = {f"A{row}": code for row, (_, code, _) in enumerate(cells, 2)}
    save(S=[["x", "n", "k"], *([value, 5, 17] for value, _, _ in cells)], formats=formats)
    shown = "".join(f"{text},4\n" for _, _, text in cells)
    assert solve("--keep x --fields steps --omit-header")[0] == shown


def test_kept_cells_have_their_types_in_json(solve):
    save(S=[["n", "k", "a", "b"], [5, 17, "007", True], [], [1, None, 0.5, None]])
    assert solve("--append --fields steps --to jsonl")[0].splitlines() == [
        '{"n":5,"k":17,"a":"007","b":true,"steps":4}',
        '{"n":null,"k":null,"a":null,"b":null,"steps":null}',
        '{"n":1,"k":null,"a":0.5,"b":null,"steps":null}',
    ]


def test_a_number_of_16_digits_gets_a_warning(solve):
    save(S=[["n", "k"], [10**15 - 1, 0], [1234567890123450, 0], [str(10**15), 0]])
    output, warning = solve("--max 1e18 --fields n")
    assert output == f"n\n{10**15 - 1}\n1234567890123450\n{10**15}\n"
    assert "sheet `S`: line 3: `1234567890123450` has 16 digits" in warning


def test_a_note_beside_a_table_gets_a_column(solve):
    save(S=[["n", "k"], [5, 17, None, "note"]])
    solve("--append -o a.parquet")
    assert pl.read_parquet("a.parquet")["column4"].to_list() == ["note"]


def test_a_stray_cell_cannot_expand_a_sheet_past_the_budget(solve):
    workbook = openpyxl.Workbook()
    workbook.active.append([5, 17])
    workbook.active["XFD1000000"] = 1
    workbook.save("q.xlsx")
    assert "raise --memory" in solve("--columns 1,2 --append", code=1)[1]
