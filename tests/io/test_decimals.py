"""A number is never off by a thousand: it is read rightly, or refused with the option that settles it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

import radiogenomics as rg
from radiogenomics import InputError
from radiogenomics.cohort.linking import join_labels
from radiogenomics.io.expression.matrix import read_values
from radiogenomics.io.tables.frames import number_column, read_table, to_numbers

REFUSED = None
DAYS, ADC = [613, 1820, 1504], [1.234, 1.101, 1.5]


def saved(folder, separator, **columns):
    pd.DataFrame({name: cells.split() for name, cells in columns.items()}).to_csv(
        folder / "table.csv", sep=separator, index=False
    )
    return folder / "table.csv"


@pytest.mark.parametrize(
    ("separator", "cells", "beside", "expected"),
    [
        (",", "1.234 1.101 1.500", "a b c", ADC),
        (",", "1.234 1.101 1.500", "0.5 2 3", ADC),
        (",", "613 1,820 1,504", "0.5 2 3", DAYS),
        (",", "613 1.820 1.504", "61,5 2 3", DAYS),
        (",", "613 1.820 1.504", "a b c", REFUSED),
        (",", "1.234 1.101 1.500", "7,19 2 3", REFUSED),
        ("\t", "1.234 1.101 1.500", "a b c", ADC),
        ("\t", "1.234 2 3", "0.5 2 3", [1.234, 2, 3]),
        ("\t", "1,234 1,101 1,500", "61,5 2 3", ADC),
        ("\t", "613 1,820 1,504", "0.5 2 3", DAYS),
        ("\t", "613 1.820 1.504", "a b c", REFUSED),
        ("\t", "613 1.820 1.504", "0.5 2 3", REFUSED),
        ("\t", "1.234 1.101 1.500", "7,19 2 3", REFUSED),
        ("\t", "1,234 1,101 1,500", "7.19 2 3", REFUSED),
        (";", "1,234 1,101 1,500", "a b c", ADC),
        (";", "1.234 1.101 1.500", "0.5 2 3", ADC),
        (";", "613 1.820 1.504", "61,5 2 3", DAYS),
        (";", "1.820 1.504 2.000", "1.234,5 2 3", [1820, 1504, 2000]),
        (";", "613 1.820 1.504", "a b c", REFUSED),
        (";", "613 1,820 1,504", "a b c", REFUSED),
        (";", "613 1,820 1,504", "61,5 2 3", REFUSED),
        (";", "1.234 1.101 1.500", "a b c", REFUSED),
        (";", "1.234 1.101 1.500", "7,19 2 3", REFUSED),
        (";", "0,98 1.234 1,1", "a b c", REFUSED),
        (";", "0.98 1,234 1.1", "a b c", REFUSED),
        (";", "1,234 1.234 2", "a b c", REFUSED),
    ],
)
def test_what_settles_a_decimal_mark(tmp_path, separator, cells, beside, expected):
    table = read_table(saved(tmp_path, separator, id="p q r", x=cells, y=beside))
    if expected is REFUSED:
        for read in (to_numbers, lambda table: number_column(table, "x")):
            with pytest.raises(InputError, match=r"table.csv, column 'x', data row \d.*--decimal comma"):
                read(table)
    else:
        assert to_numbers(table)["x"].tolist() == expected


def test_columns_that_disagree_settle_nothing_but_themselves(tmp_path):
    path = saved(tmp_path, "\t", x="1.234 1.101", y="0.5 2", z="7,25 2")
    assert to_numbers(read_table(path)[["y", "z"]]).iloc[0].tolist() == [0.5, 7.25]
    with pytest.raises(InputError, match="--decimal"):
        to_numbers(read_table(path))
    assert to_numbers(read_table(path, decimal="point")).iloc[0].tolist() == [1.234, 0.5, 7.25]
    assert to_numbers(read_table(path, decimal="comma")).iloc[0].tolist() == [1234, 0.5, 7.25]


def test_both_marks_in_one_column_are_refused_whatever_the_option(tmp_path):
    table = read_table(saved(tmp_path, ";", id="p q r", x="1.5 2,5 1.234"), decimal="comma")
    with pytest.raises(InputError, match="'2,5' has another decimal mark"):
        to_numbers(table)


@given(
    st.lists(st.integers(1, 9_999_999), min_size=2, max_size=6),
    st.sampled_from([0, 1, 3]),
    st.sampled_from(["point", "comma"]),
    st.sampled_from(",;\t"),
)
def test_the_option_always_gives_the_written_numbers(tmp_path_factory, wholes, digits, decimal, separator):
    values = [whole / 10**digits for whole in wholes]
    swap = str.maketrans(".,", ",." if decimal == "comma" else ".,")
    cells = " ".join(f"{value:,.{digits}f}".translate(swap) for value in values)
    path = saved(tmp_path_factory.mktemp("table"), separator, id=" ".join("pqrstu"[: len(values)]), x=cells)
    assert number_column(read_table(path, decimal=decimal), "x").tolist() == values


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_ids_stay_text(tmp_path, decimal):
    path = saved(tmp_path, "\t", id="1.100 1100 1.000 1", y="a b c d", other="7,19 2 3 4")
    join = join_labels(["1.100", "1100", "1.000", "1"], path, "y", decimal=decimal)
    assert join.labels.tolist() == list("abcd")


def test_a_workbooks_numbers_are_sure_and_its_text_is_not(tmp_path):
    book = Workbook()
    for row in (["stored", "typed"], [613, 613], [1.824, "1.820"]):
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    with pytest.raises(InputError, match=r"'typed'.*--decimal"):
        to_numbers(read_table(tmp_path / "table.xlsx"))
    assert to_numbers(read_table(tmp_path / "table.xlsx", decimal="comma")).iloc[1].tolist() == [1.824, 1820]


@pytest.mark.parametrize(
    ("separator", "group", "decimal"),
    [(";", ".", "comma"), ("\t", ".", "comma"), (";", ",", "point"), (",", ",", "point")],
)
def test_counts_with_digit_groups_far_down_a_matrix(tmp_path, separator, group, decimal):
    counts = pd.DataFrame(np.random.default_rng(0).integers(0, 999, (200, 3)), columns=["a", "b", "c"])
    counts.iloc[150] = [1820, 1504, 2000]
    written = counts.map(lambda count: f"{count:,}".replace(",", group)).assign(pvalue="0.25")
    written.rename("gene{}".format).to_csv(tmp_path / "m.txt", sep=separator)
    with pytest.raises(InputError, match=r"m.txt: '1.820' may have.*--decimal"):
        rg.discover_subtypes(tmp_path / "m.txt", tmp_path / "out")
    values = read_values(tmp_path / "m.txt", rg.Settings().expression, decimal=decimal)[0]
    np.testing.assert_array_equal(values, counts.T)


def test_train_and_predict_take_the_option_for_features_and_clinical_columns(tmp_path):
    rng, ids = np.random.default_rng(0), [f"1.{100 + number}" for number in range(20)]
    features = pd.DataFrame({"case_id": ids, "volume": rng.integers(500, 900, 20) * np.tile([1, 2], 10)})
    labels = pd.DataFrame({"case_id": ids, "y": ["a", "b"] * 10, "days": rng.integers(500, 2000, 20)})
    for name, table, column in (("features", features, "volume"), ("labels", labels, "days")):
        grouped = table[column].map("{:,}".format).str.replace(",", ".")
        table.assign(**{column: grouped}).to_csv(tmp_path / f"{name}.csv", sep=";", index=False)
    options = {
        "target": "y",
        "clinical": "days",
        "model": "logistic",
        "repeats": 1,
        "permutations": 0,
        "jobs": 1,
    }
    files = tmp_path / "features.csv", tmp_path / "labels.csv"
    for given_features, given_labels in ((files[0], labels), (features, files[1])):
        with pytest.raises(InputError, match="--decimal"):
            rg.train(given_features, labels=given_labels, **options)
    clean = rg.train(features, labels=labels, **options)
    found = rg.train(files[0], labels=files[1], config=rg.Settings(decimal="comma"), **options)
    assert found.metrics["baselines"] == clean.metrics["baselines"]
    assert found.model.predict(files[0], decimal=",").equals(clean.model.predict(features))
