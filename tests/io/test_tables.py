import gzip
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from radiogenomics import InputError
from radiogenomics.cohort.linking import join_labels
from radiogenomics.core.cells import MISSING, clean_cell
from radiogenomics.io import limits
from radiogenomics.io.tables.frames import (
    date_column,
    find_column,
    number_column,
    read_table,
    reading_notes,
    to_numbers,
)
from radiogenomics.io.tables.ours import write_table

CLEAN = "id,site,volume,age\n007,Köln,1234.5,61\n008,Graz,-0.25,47\n010,Graz,3.125,55\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)


def read(tmp_path, content, *expected):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, expected)


def assert_clean(table):
    assert list(table.columns) == ["id", "site", "volume", "age"]
    assert table[["id", "site"]].to_numpy().tolist() == [["007", "Köln"], ["008", "Graz"], ["010", "Graz"]]
    assert to_numbers(table).to_dict("list") == {"volume": [1234.5, -0.25, 3.125], "age": [61, 47, 55]}


VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": SEMICOLONS,
    "digit groups": SEMICOLONS.replace("1234", "1.234"),
    "quoted digit groups": CLEAN.replace("1234.5", '"1,234.5"'),
    "spaces as digit groups": SEMICOLONS.replace("1234", "1\u00a0234"),
    "typeset minus": CLEAN.replace("-", "\u2212"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "Excel's CSV on Windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "accents as macOS stores them": CLEAN.replace("ö", "o\u0308"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "blank rows": "\n" + CLEAN.replace("\n008", "\n\n  \n,,,\n008") + ",,,\n",
    "padding": CLEAN.replace(",", " , "),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "title": "Gliomas, by site\n\n" + CLEAN,
    "padded title": "Gliomas;;;\n;;;\n" + SEMICOLONS,
    "export details": "Exported:,2024-01-31\nRows,3\n\n" + CLEAN,
    "comment rows": "#Patient,Hospital,Volume,Age\n#STRING,STRING,NUMBER,NUMBER\n" + CLEAN,
    "group names": "who,,measures,\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "units": f"{HEADER}\n,,ml,years\n{BODY}",
    "totals": CLEAN + "Total,,1237.375,163\n",
    "two files joined": CLEAN.replace("\n010", f"\n{HEADER}\n010"),
    "TCGA's three headers": f"{HEADER}\nbarcode,place,size,years\nCDE_ID:1,CDE_ID:,CDE_ID:2,CDE_ID:3\n{BODY}",
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it_reads_like_the_clean_one(tmp_path, variant):
    assert_clean(read(tmp_path, VARIANTS[variant]))


def test_a_workbook_is_read_from_the_sheet_with_the_table(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    sheet["B2"] = "Gliomas"
    sheet.append([None, *HEADER.split(",")])
    for row in ([7, "Köln", 1234.5, 61], [8, "Graz", -0.25, 47], ["010", "Graz", "3.125", 55]):
        sheet.append([None, *row])
        sheet.cell(sheet.max_row, 2).number_format = "000"
    book.save(tmp_path / "table.xlsx")
    assert_clean(read_table(tmp_path / "table.xlsx"))


def test_an_expected_column_finds_the_header_of_a_narrow_table(tmp_path):
    table = read(tmp_path, "Exported,today\nBy,lab\n\nid,subtype\na,Neural\n", "Subtype")
    assert table.to_dict("list") == {"id": ["a"], "subtype": ["Neural"]}


@pytest.mark.parametrize("text", ["x\ty\na\t1\t2\nb\t3\t4\n", ",x,y\na,1,2\nb,3,4\n"])
def test_row_names_from_r_or_pandas_become_a_column(tmp_path, text):
    assert read(tmp_path, text).to_dict("list") == {"column 1": ["a", "b"], "x": ["1", "3"], "y": ["2", "4"]}


def test_captk_exports_agree_whichever_way_they_are_concatenated(tmp_path):
    wide = read(tmp_path, "SubjectID,T1_ET_GLCM_Energy,FL_ED_Intensity_Mean,\nA,0.5,80,\nB,nan,90,\n")
    tall = read(
        tmp_path,
        "SubjectID,Modality,ROILabel,FeatureFamily,Feature,Value,Parameters\n"
        "A,T1,ET,GLCM,Energy,0.5,Axis=z;Bins=16,Radius=1\nA,FL,ED,Intensity,Mean,80,N.A.\nB,FL,ED,Intensity,Mean,90,\n",
    )
    assert list(wide.columns) == ["SubjectID", "T1_ET_GLCM_Energy", "FL_ED_Intensity_Mean"]
    pd.testing.assert_frame_equal(tall, wide)


@pytest.mark.parametrize(
    "cell", ["NaN", "Inf", "-inf", "#DIV/0!", "[Not Available]", "n/a", "", "1e999", "?"]
)
def test_what_is_no_number_is_missing(tmp_path, cell):
    numbers = to_numbers(read(tmp_path, f"id,x\na,1\nb,{cell}\nc,3\n"))
    np.testing.assert_array_equal(numbers["x"], [1, np.nan, 3])


def test_codes_and_names_are_not_taken_for_numbers(tmp_path):
    assert list(
        to_numbers(read(tmp_path, "a,b,c,d\n02,2013_11,1996.08.23,0.5\n14,2013_2,1997.06.14,0\n"))
    ) == ["d"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('id,x\na,"1,234"\nb,"2,500"\n', "'1,234' may have a decimal comma"),
        ("id,x\na,1\nb,2\nc,3\nd,4\ne,about 5\n", "data row 5: 'about 5' is not a number"),
        ("id,x\na,1.5-\nb,2\n", "'1.5-' is not a number"),
        ("id,x\na,1,5\nb,2\n", "data row 1 has 3 cells"),
        ('id,x\na,"1\nb,2\nc,3\nd,4\ne,5\n', "never closed"),
        ("", "is empty"),
        (b"\xd0\xcf\x11\xe0 old workbook", "Save it as .xlsx"),
        (b"PK\x03\x04 cut off", "cannot be read"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:30], "cannot be read"),
    ],
)
def test_an_ambiguous_or_broken_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"table.csv.*{cause}"):
        to_numbers(read(tmp_path, text))


def test_columns_are_found_in_any_spelling_but_never_among_namesakes(tmp_path):
    table = read(tmp_path, "Case ID,age,age,note\na,1,2,x\n")
    assert find_column(table, "case_id", tmp_path) == "Case ID"
    with pytest.raises(InputError, match="more than one column named 'age'"):
        find_column(table, "age", tmp_path)
    with pytest.raises(InputError, match=r"no column 'grade'.*Case ID"):
        find_column(table, "grade", tmp_path)
    with pytest.raises(InputError, match="'x' is not a number"):
        number_column(table, "note")


@pytest.mark.parametrize(
    "cells",
    [
        ("2020-02-01", "2020-03-25T10:30:00"),
        ("2020.02.01", "20200325"),
        ("01/02/2020", "25/03/2020"),
        ("2/1/2020", "3/25/2020"),
        ("1 Feb 2020", '"March 25, 2020"'),
        ("43862", "43915"),
    ],
)
def test_dates_are_read_in_any_one_spelling(tmp_path, cells):
    table = read(tmp_path, "id,day\na,{}\nb,{}\nc,\n".format(*cells))
    assert date_column(table, "day") == [date(2020, 2, 1), date(2020, 3, 25), None]


def test_day_and_month_are_never_guessed(tmp_path):
    with pytest.raises(InputError, match="day and month cannot be told apart"):
        date_column(read(tmp_path, "id,day\na,01/02/2020\nb,03/04/2020\n"), "day")


def test_text_never_runs_as_a_formula(tmp_path):
    table = pd.DataFrame(
        {"=id": ["=1+1", "@x", "-rf", "-1.5"], "x": [-1.5, np.nan, 1, 2], "ok": [True, False] * 2}
    )
    write_table(tmp_path / "out.csv", table)
    lines = ["'=id,x,ok", "'=1+1,-1.5,true", "'@x,,false", "'-rf,1.0,true", "-1.5,2.0,false"]
    assert (tmp_path / "out.csv").read_text().splitlines() == lines


names = st.text("ab =+-@'\",;\té中", min_size=1, max_size=8).map(str.strip)
numbers = st.floats(allow_infinity=False)


@given(st.lists(st.tuples(names.filter(lambda name: name not in MISSING), numbers), min_size=1, max_size=8))
def test_what_is_written_is_read_back_exactly(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("table") / "out.csv"
    table = pd.DataFrame(rows, columns=["name", "value"])
    write_table(path, table)
    back = read_table(path)
    assert back["name"].tolist() == table["name"].tolist()
    np.testing.assert_array_equal(number_column(back, "value"), table["value"])


@given(st.binary(max_size=200) | st.text('ab1.,;\t"\n\r #', max_size=80).map(str.encode))
def test_any_bytes_give_a_table_or_a_message(tmp_path_factory, content):
    try:
        table = read(tmp_path_factory.mktemp("table"), content)
    except InputError as error:
        assert "table.csv" in str(error)
    else:
        assert all(clean_cell(name).strip() for name in table.columns)


def test_tables_past_the_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_BYTES", 10_000)
    monkeypatch.setattr(limits, "MAX_TABLE_CELLS", 500)
    with zipfile.ZipFile(tmp_path / "book", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sheet.xml", " " * 20_000)
    oversized = {
        "10,000 bytes": "a" * 20_000,
        "once decompressed": gzip.compress(b"a" * 20_000),
        "once unzipped": (tmp_path / "book").read_bytes(),
        "500 cells": "a,b\n" * 600,
    }
    for limit, content in oversized.items():
        with pytest.raises(InputError, match=f"too large.*{limit}"):
            read(tmp_path, content)


def test_published_tables_are_read_as_they_are(data):
    bakas = to_numbers(read_table(data / "tcga/TCGA_GBM_radiomicFeatures.csv"))
    truth = pd.read_csv(data / "tcga/TCGA_GBM_radiomicFeatures.csv", na_values=["#DIV/0!"]).iloc[:, 2:]
    np.testing.assert_allclose(bakas, truth.astype(float).replace(np.inf, np.nan))
    clinical = read_table(data / "tcga/nationwidechildrens.org_clinical_patient_gbm.txt")
    assert clinical["bcr_patient_barcode"].str.startswith("TCGA-").all()
    assert number_column(clinical, "birth_days_to").iloc[0] == -16179


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_never_read_and_the_visible_one_is_named(tmp_path, state):
    book = Workbook()
    book.active.title = "Final"
    (old := book.create_sheet("Old")).sheet_state = state
    for sheet, rows in ((book.active, ["id y", "a new"]), (old, ["id y z", "a old 1", "b old 2"])):
        for row in rows:
            sheet.append(row.split())
    book.save(tmp_path / "labels.xlsx")
    join = join_labels(["a"], tmp_path / "labels.xlsx", "y")
    assert join.labels.tolist() == ["new"]
    assert "the sheet 'Final' was read, and not 'Old' (hidden)" in join.summary
    with pytest.raises(InputError, match=r"no column 'z'.*'Old' \(hidden\)"):
        join_labels(["a"], tmp_path / "labels.xlsx", "z")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("grade,case_id high,1 low,2 average,3", 3),
        ("resection,MRN,age partial,1,50 biopsy,2,60 Total,3,55", 3),
        ("resection,days,dead partial,100,1 partial,200,0 total,300,1", 3),
        ("case_id,patient_age a,50 b,60 Mean,55 SD,7.1", 2),
        ("grade,case_id,age high,1,50 high,2,60 Average,,55", 2),
        ("age,volume 50,1 60,2 Total,3", 2),
    ],
)
def test_a_last_row_is_a_summary_only_if_it_cannot_be_a_case(tmp_path, text, rows):
    table = read(tmp_path, text.replace(" ", "\n"))
    assert len(table) == rows
    assert ("skipped as a summary" in " ".join(reading_notes(table))) == (rows == 2)
