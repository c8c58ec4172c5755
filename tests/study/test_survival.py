import numpy as np
import pandas as pd
import pytest

from radiogenomics import InputError, survival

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
