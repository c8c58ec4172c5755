import pytest

from radiogenomics import InputError
from radiogenomics.cohort.linking import join_labels


@pytest.fixture
def table(tmp_path):
    def write(text, name="labels.csv"):
        (tmp_path / name).write_text(text.replace(" / ", "\n"), encoding="utf-8")
        return tmp_path / name

    return write


def test_ids_stay_text(table):
    join = join_labels(["007", "7", "a1"], table("id,y / 7,low / 007,high / A1,low"), "y")
    assert join.labels.to_dict() == {"007": "high", "7": "low", "a1": "low"}


def test_the_id_column_is_the_one_that_matches_most_and_row_numbers_do_not_count(table):
    labels = table("row,age,patient,y / 1,3,3,c / 2,1,2,b / 3,2,9,z")
    assert join_labels(["1", "2", "3"], labels, "y").labels.to_dict() == {"2": "b", "3": "c"}
    assert join_labels(["1", "2", "3"], labels, "y", id_column="ROW").labels.tolist() == ["c", "b", "z"]


def test_two_columns_that_join_differently_are_not_guessed_between(table):
    with pytest.raises(InputError, match="Choose with --id"):
        join_labels(["1", "2"], table("case,sample,y / 1,2,a / 2,1,b"), "y")


@pytest.mark.parametrize(
    "case", ["TCGA-02-0001", "tcga.02.0001", "TCGA-02-0001_1996.08.23", "TCGA-02-0001-01"]
)
def test_barcodes_join_by_patient_with_the_primary_tumour_first(table, case):
    rows = "sample,y / TCGA.02.0001.11A,normal / TCGA.02.0001.02A,later / TCGA.02.0001.01C.01R.0177,primary"
    join = join_labels([case], table(rows), "y")
    assert (join.labels[case], join.patients[case]) == ("primary", "TCGA-02-0001")


def test_normal_tissue_never_joins_and_a_recurrence_only_for_want_of_a_primary(table):
    labels = table("sample,y / TCGA-02-0001-11A,normal / TCGA-02-0002-02A,recurrent")
    assert join_labels(["TCGA-02-0001", "TCGA-02-0002"], labels, "y").labels.tolist() == ["recurrent"]
    samples = ["TCGA-02-0001-01A", "TCGA-02-0001-02A", "TCGA-02-0001-11A", "TCGA-02-0002-02A"]
    join = join_labels(samples, table("patient,y / TCGA-02-0001,a / TCGA-02-0002,b"), "y")
    assert join.labels.to_dict() == {"TCGA-02-0001-01A": "a", "TCGA-02-0002-02A": "b"}
    assert "Normal tissue, never joined: 1" in join.summary


def test_what_does_not_join_is_counted_and_listed(table, tmp_path):
    join = join_labels(["a", "b", "c", "d"], table("id,y,age / a,x,61 / b,,47 / d,Unknown,50 / z,x,55"), "y")
    assert (join.unlabelled, join.unused) == (["b", "c", "d"], ["z"])
    assert "Without a label: 3 (b, c, d)" in join.summary
    assert "In the table only: 1 (z)" in join.summary
    assert join.rows["age"].to_dict() == {"a": "61", "b": "47", "d": "50"}
    join.save(tmp_path / "private/join.csv")
    assert (tmp_path / "private/join.csv").read_text().splitlines()[1:] == [
        "a,a,x",
        "b,,",
        "c,,",
        "d,,",
        ",z,",
    ]


def test_a_conflict_is_refused_but_a_repeat_is_not(table):
    labels = table("id,y / a,Neural / a,neural / b,Neural / b,Classical")
    assert join_labels(["a"], labels, "y").labels.tolist() == ["Neural"]
    with pytest.raises(InputError, match=r"labels.csv gives more than one 'y' to b \(Classical and Neural\)"):
        join_labels(["a", "b"], labels, "y")


def test_spellings_of_a_class_are_one_class(table):
    labels = table("id,y / a,Proneural / b,proneural  / c,PRONEURAL. / d,IDH+ / e,IDH- / f,1.0 / g,1")
    assert join_labels("abcdefg", labels, "y").labels.tolist() == [
        *["Proneural"] * 3,
        "IDH+",
        "IDH-",
        "1",
        "1",
    ]
    assert join_labels("a", labels, "y", classes=["proNeural"]).labels.tolist() == ["proNeural"]


def test_nothing_joining_is_refused_with_the_remedy(table):
    with pytest.raises(InputError, match=r"none of a, b.*--ids"):
        join_labels("ab", table("id,y / c,x"), "y")


def test_a_link_table_joins_by_its_ids_and_not_by_its_measurements(table):
    links = table("case,barcode,days,site / a,TCGA-02-0001,10,X / b,,20,x / c,,30,Y", "ids.csv")
    labels = table("sample,days,y / TCGA-02-0001-01A,30,right / TCGA-02-0002-01A,10,wrong / other,20,wrong")
    join = join_labels("abc", labels, "y", links=links, site_column="site")
    assert (join.labels.to_dict(), join.sites.tolist()) == ({"a": "right"}, ["X", "X", "Y"])


def test_links_beat_numbers_that_are_equal_by_chance(table):
    links = table("case_id,sample_id / 1,2 / 2,3", "ids.csv")
    join = join_labels("123", table("sample_id,y / 2,of one / 3,of two / 4,other"), "y", links=links)
    assert join.labels.to_dict() == {"1": "of one", "2": "of two"}


def test_cases_that_anything_ties_together_are_one_patient(table):
    labels = table("id,person,y / a,P1,x / b,P1,x / c,P2,x / d,P3,x / e,P4,x")
    join = join_labels("abcde", labels, "y", patient_column="person", patients={"c": "Q", "d": "Q"})
    assert join.patients.tolist() == ["P1", "P1", "P2", "P2", "P4"]


def test_hospital_numbers_join_but_are_never_shown(table):
    labels = table("patient_id,y / H001,x / H999,x")
    join = join_labels(
        ["case-1"], labels, "y", aliases={"case-1": ["H001"]}, patients={"case-1": "patient-1"}
    )
    assert join.labels.tolist() == ["x"]
    assert join.patients.tolist() == ["patient-1"]
    assert "H001" not in join.summary and "H999" not in join.summary


def test_six_brats_cases_join_verhaaks_labels(data):
    cases = sorted(folder.name for folder in (data / "mri/brats").iterdir())
    labels, links = data / "tcga/verhaak2010_igv_sampletable.txt", data / "mri/brats_cases.csv"
    assert len(join_labels(cases, labels, "subtype", links=links).labels) == 6


def labelled(table, labels):
    rows = " / ".join(f"p{number},{label}" for number, label in enumerate(labels))
    return join_labels([f"p{number}" for number in range(len(labels))], table(f"id,y / {rows}"), "y")


@pytest.mark.parametrize(
    "word",
    ["-", "\u2013", "?", "ND", "n.d.", "N/D", "Pending", "not tested", "Not_Done", "TBD", "indeterminate"],
)
def test_a_word_for_no_result_is_no_class(table, word):
    join = labelled(table, ["mutant", "wild-type", word, word])
    assert join.unlabelled == ["p2", "p3"]
    assert f"Taken as missing: {word!r} 2." in join.summary


@pytest.mark.parametrize(
    "labels",
    [
        ["+", "-"],
        ["++", "+", "-"],
        ["pos", "-"],
        ["I-II", "III", "IV"],
        ["1-2", "12", "-1", "1"],
        ["score -1", "score 1"],
        ["none", "mild", "NE", "not detected", "NOS"],
    ],
)
def test_classes_that_look_alike_or_like_no_result_stay_apart(table, labels):
    assert labelled(table, labels).labels.tolist() == labels


def test_hyphens_spaces_and_short_forms_make_no_new_class(table):
    labels = ["wild-type", "wild-type", "wildtype", "Wild type", "wild\u2013type", "WT", "Mutant", "mut"]
    join = labelled(table, labels)
    assert join.class_counts() == "Patients in each class of 'y': wild-type 6, mut 2."
    assert "'wildtype' as 'wild-type'" in join.summary


def test_a_hospital_number_or_a_collections_name_ties_scans_but_a_placeholder_does_not(table):
    ids = ["a", "b", "c", "d", "UPENN-GBM-00001_11", "UPENN-GBM-00001_21"]
    rows = " / ".join(f"{i},{mrn},x" for i, mrn in zip(ids, ["H1", "H1", "-", "-", "", ""], strict=True))
    join = join_labels(ids, table(f"scan,MRN,y / {rows}"), "y")
    assert join.patients.tolist() == ["a", "a", "c", "d", "UPENN-GBM-00001", "UPENN-GBM-00001"]
