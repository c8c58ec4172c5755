import numpy as np
import pandas as pd
import pytest

from radiogenomics import InputError, Settings, survival
from radiogenomics.cohort.follow_up import read_follow_up
from radiogenomics.stats.survival import log_rank

COLUMNS = {"time": "days", "event": "status", "group": "subtype"}


@pytest.fixture
def clinical(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"patient": [f"TCGA-02-{i:04}" for i in range(60)], "subtype": ["A", "B"] * 30})
    table["days"] = rng.exponential([900, 300] * 30).round()
    table["status"], table["age"] = rng.choice(["Dead", "Dead", "Alive"], 60), rng.integers(40, 80, 60)
    table.to_csv(tmp_path / "clinical.csv", index=False)
    return table


def test_groups_from_calls_and_predictions_count_each_patient_once(tmp_path, clinical):
    expected = survival(tmp_path / "clinical.csv", tmp_path / "plain", **COLUMNS).cox
    assert expected["ci_lower"][0] > 1
    right, wrong = clinical["subtype"], clinical["subtype"][::-1].to_numpy()
    samples = [
        (clinical["patient"] + kind, calls)
        for kind, calls in (("-02A", wrong), ("-01A", right), ("-01B", right))
    ]
    repeats = [(clinical["patient"], calls, repeat) for repeat, calls in enumerate((wrong, right, right))]
    for parts, names in ((samples, ["sample_id", "subtype"]), (repeats, ["case_id", "subtype", "repeat"])):
        pd.concat(pd.DataFrame(dict(zip(names, part, strict=True))) for part in parts).to_csv(
            tmp_path / "g.csv", index=False
        )
        result = survival(
            tmp_path / "clinical.csv", tmp_path / "joined", groups=tmp_path / "g.csv", **COLUMNS
        )
        pd.testing.assert_frame_equal(result.cox, expected)


def test_days_to_death_need_the_follow_up_of_the_living(tmp_path, clinical):
    dead = clinical["status"] == "Dead"
    clinical.assign(days=clinical["days"][dead], contact=clinical["days"] - dead).to_csv(tmp_path / "two.csv")
    with pytest.raises(InputError, match="--time days,COLUMN"):
        survival(tmp_path / "two.csv", tmp_path, **COLUMNS)
    joined = survival(tmp_path / "two.csv", tmp_path, **COLUMNS | {"time": "days,contact"})
    assert joined.curves.equals(survival(tmp_path / "clinical.csv", tmp_path, **COLUMNS).curves)


def test_the_command_adjusts_and_takes_a_baseline(tmp_path, clinical, command):
    options = ["--time=Days", "--event=status", "--group=subtype", "--covariates=age", "--baseline=b"]
    command("survival", tmp_path / "clinical.csv", *options, "--out", tmp_path / "out")
    terms = pd.read_csv(tmp_path / "out/cox.csv")
    assert terms["term"].tolist() == ["subtype=A", "age"]
    assert terms["ci_upper"][0] < 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"status": [1, 2] * 30}, "holds 2"),
        ({"status": 0}, "0 events"),
        ({"subtype": "A"}, "1 group"),
        ({"subtype": range(60)}, "60 different values"),
        ({"patient": "P1"}, "repeat a 'patient'"),
        ({"days": ["soon", *range(59)]}, "not a number"),
    ],
)
def test_unusable_tables_are_refused(tmp_path, clinical, change, cause):
    clinical.assign(**change).to_csv(tmp_path / "bad.csv", index=False)
    with pytest.raises(InputError, match=f"bad.csv.*{cause}"):
        survival(tmp_path / "bad.csv", tmp_path / "out", **COLUMNS)


@pytest.mark.parametrize("endpoint", ["OS", "DSS", "PFI"])
def test_results_match_rs_survival_package(tmp_path, data, endpoint):
    folder = data / "expression/ccrcc"
    columns = {"time": f"{endpoint}.time", "event": endpoint, "group": "clearcode34"}
    groups = folder / "tcga_kirc_clearcode34_labels.tsv"
    result = survival(folder / "tcga_kirc_clinical.tsv", tmp_path, groups=groups, **columns)
    expected = pd.read_csv(data / "expression/reference/ccrcc/survival_ccB_vs_ccA.tsv", sep="\t", index_col=0)
    five_years = result.curves.query("time <= 1826").groupby("group")["survival"].last()
    cox = result.cox.loc[
        0, ["n", "events", "coefficient", "standard_error", "hazard_ratio", "ci_lower", "ci_upper", "p_value"]
    ]
    assert [*cox, result.metrics["logrank_chi2"], *five_years] == pytest.approx(
        expected.loc[endpoint].tolist(), rel=1e-5
    )


def analysed(tmp_path, table, **options):
    """The number of patients that `survival` reads from a table, and their log-rank statistic."""
    table.to_csv(tmp_path / "table.csv", index=False)
    return followed(tmp_path / "table.csv", **options)


def followed(path, **options):
    patients = read_follow_up(path, COLUMNS | options, Settings()).patients
    return len(patients), round(log_rank(patients)[0], 8)


def test_days_with_digit_groups_are_refused_until_the_option_settles_them(tmp_path, clinical, command):
    days = clinical["days"].map("{:,.0f}".format).str.replace(",", ".")
    clinical.assign(days=days).to_csv(tmp_path / "typed.csv", sep=";", index=False)
    with pytest.raises(InputError, match=r"typed.csv, column 'days'.*--decimal comma"):
        survival(tmp_path / "typed.csv", tmp_path / "out", **COLUMNS)
    options = ["--time=days", "--event=status", "--group=subtype", "--decimal=comma"]
    said = command("survival", tmp_path / "typed.csv", *options, "--out", tmp_path / "out")
    assert "Patients in each group: A 30, B 30." in said
    assert pd.read_csv(tmp_path / "out/kaplan_meier.csv")["time"].max() == clinical["days"].max() > 1000
    assert 'decimal = "comma"' in (tmp_path / "out/run.toml").read_text()


@pytest.mark.parametrize("name", ["MRN", "Subject ID", "participant_id", "Hospital No.", "BraTS21ID", "who"])
def test_a_repeated_patient_counts_once_under_any_name(tmp_path, clinical, name):
    table = clinical.assign(patient=[f"h{number}" for number in range(60)]).rename(columns={"patient": name})
    again = table[:20].assign(status=table["status"].str.upper(), age=1)
    assert analysed(tmp_path, pd.concat([table, again])) == analysed(tmp_path, clinical)
    with pytest.raises(InputError, match="rows of 20 patients repeat"):
        analysed(tmp_path, pd.concat([table, again.assign(days=5.5)]))


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("UPENN-GBM-{:05}_11", "UPENN-GBM-{:05}_21"),
        ("TCGA-02-{:04}-01A", "TCGA-02-{:04}-02A"),
        ("BraTS-GLI-{:05}-000", "BraTS-GLI-{:05}-001"),
        ("UCSF-PDGM-{:04}", "UCSF-PDGM-{:04}_FU007d"),
    ],
)
def test_of_a_patients_scans_or_samples_the_first_counts(tmp_path, clinical, first, later):
    table = clinical.drop(columns="patient")
    scans = pd.concat(
        [
            table[:20].assign(ID=table.index[:20].map(later.format), days=3),
            table.assign(ID=table.index.map(first.format)),
        ]
    )
    scans[["ID", "subtype"]].to_csv(tmp_path / "groups.csv", index=False)
    assert analysed(tmp_path, scans) == analysed(tmp_path, clinical)
    assert analysed(tmp_path, scans, groups=tmp_path / "groups.csv") == analysed(tmp_path, clinical)


def test_rows_without_an_id_are_patients_of_their_own(tmp_path, clinical):
    table = clinical.assign(patient=[None, "-", "unknown"] * 5 + [f"h{number}" for number in range(45)])
    assert analysed(tmp_path, pd.concat([table, *[table[15:]] * 7])) == analysed(tmp_path, clinical)


def test_columns_that_only_mention_patients_are_no_ids(tmp_path, clinical):
    table = clinical.drop(columns="patient").assign(patient_age=clinical["age"], site_id=[1, 2, 3] * 20)
    assert analysed(tmp_path, table) == analysed(tmp_path, clinical)


@pytest.mark.parametrize(
    "word", ["Lost to Follow-up", "lost_to_followup", "LTFU", "Alive with disease", "0:LIVING"]
)
def test_those_lost_to_follow_up_are_censored(tmp_path, clinical, word):
    assert analysed(tmp_path, clinical.replace("Alive", word)) == analysed(tmp_path, clinical)


@pytest.mark.parametrize(
    "options", [{}, {"id_column": "PATIENT_ID"}, {"id_column": "SAMPLE_ID"}, {"patient_column": "PATIENT_ID"}]
)
def test_cbioportals_patient_and_sample_files_join(tmp_path, clinical, options):
    patients = clinical.assign(patient=[f"P-{number}" for number in range(60)]).rename(
        columns={"patient": "PATIENT_ID"}
    )
    primary = patients[["PATIENT_ID", "subtype"]].assign(SAMPLE_TYPE="Primary")
    samples = pd.concat([primary[:20].assign(SAMPLE_TYPE="Recurrence", subtype="B"), primary])
    samples.insert(1, "SAMPLE_ID", [f"S{number}" for number in range(80)])
    for name, table in (("patient", patients.drop(columns="subtype")), ("sample", samples)):
        head = "".join(
            "#" + "\t".join([word] * table.shape[1]) + "\n" for word in ("Name", "About", "STRING", "1")
        )
        (tmp_path / f"{name}.txt").write_text(head + table.to_csv(sep="\t", index=False, lineterminator="\n"))
    found = followed(tmp_path / "patient.txt", groups=tmp_path / "sample.txt", **options)
    assert found == analysed(tmp_path, clinical)
