"""The command's other files, as Python writes and reads them."""

import csv
import gzip
import os
import random
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_any_cell_that_the_csv_module_writes_comes_back(command, delimiter, quoting):
    choose = random.Random(12851).choices
    notes = ["".join(choose("a5é ,;|\t\"'\\\r\n", k=row % 9)) for row in range(2000)]
    with open("q.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
        writer.writerows([["n", "note", "k"], *([5, note, 17] for note in notes)])
    for name, separator in [("a.csv", ","), ("a.tsv", "\t")]:
        command(f"solve q.csv --append -o {name}")
        with open(name, newline="", encoding="utf-8") as file:
            rows = list(csv.reader(file, delimiter=separator))
        assert rows[1:] == [["5", note, "17", "4", "2"] for note in notes]


def test_compressed_output_is_standard(command):
    command("generate --count 60k -o q.bin")
    for name in ["a.csv", "a.csv.gz", "a.csv.zst"]:
        command(f"solve q.bin -o {name}")
    plain = Path("a.csv").read_bytes()
    assert gzip.decompress(Path("a.csv.gz").read_bytes()) == plain
    assert pa.input_stream("a.csv.zst", compression="zstd").read() == plain


def test_a_formula_stands_for_its_saved_value(command):
    workbook = openpyxl.Workbook()
    workbook.calculation.fullCalcOnLoad = False
    for row in [["n", "k"], [5, 17]]:
        workbook.active.append(row)
    workbook.save("plain.xlsx")
    # openpyxl saves a formula or a value, never both.
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("q.xlsx", "w") as computed:
        assert b"<v>17</v>" in plain.read("xl/worksheets/sheet1.xml")
        for name in plain.namelist():
            computed.writestr(
                name, plain.read(name).replace(b"<v>17</v>", b"<f>A2+12</f><v>17</v>")
            )
    assert command("convert q.xlsx").stdout == "n,k\n5,17\n"


def test_a_workbook_holds_large_numbers_as_text_and_has_no_comments(command):
    workbook = openpyxl.Workbook()
    for row in [["id", "n", "k"], ["#a", "x", "y"], ["b", str(2**53 + 1), 0]]:
        workbook.active.append(row)
    workbook.save("q.xlsx")
    printed = command("solve q.xlsx --max 1e18 --fields row,n --rejects log").stdout
    assert printed == f"row,n\n1,{2**53 + 1}\n"


def test_a_replaced_file_keeps_its_extended_attributes(command):
    Path("a.csv").write_text("earlier")
    try:
        os.setxattr("a.csv", "user.note", b"kept")
    except (AttributeError, OSError):
        pytest.skip("needs a file system with extended attributes")
    command("generate --count 1 --max 0 -o a.csv")
    assert (Path("a.csv").read_text(), os.getxattr("a.csv", "user.note")) == ("n,k\n0,0\n", b"kept")


def test_a_replaced_file_keeps_its_owner(command):
    Path("a.csv").write_text("earlier")
    try:
        os.chown("a.csv", 1234, 5678)
    except (AttributeError, OSError):
        pytest.skip("needs the right to give a file away")
    command("generate --count 1 --max 0 -o a.csv")
    status = os.stat("a.csv")
    assert (Path("a.csv").read_text(), status.st_uid, status.st_gid) == ("n,k\n0,0\n", 1234, 5678)
