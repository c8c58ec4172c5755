"""train and predict on tables."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import radiogenomics
from radiogenomics import InputError, Settings, predict, train
from radiogenomics.cohort.source import Labelling, read_source
from radiogenomics.cohort.training_set import assemble
from radiogenomics.core.progress import Reporter
from radiogenomics.model.targets import Classes
from radiogenomics.report import model_figures
from radiogenomics.study.phantoms import make_phantom

SMALL = Settings.model_validate({"model": {"inner_folds": 3, "trees": 10}, "execution": {"jobs": 1}})


@pytest.fixture(autouse=True)
def _skip_drawing(request, monkeypatch):
    if "drawn" not in request.node.name:
        monkeypatch.setattr(model_figures, "figure_uri", lambda figure: "")


def cohort(rows=40, shift=3.0, classes=("Mesenchymal", "Proneural"), seed=0):
    rng, codes = np.random.default_rng(seed), np.arange(rows) % len(classes)
    values = rng.normal(size=(rows, 6)) + shift * np.eye(len(classes), 6)[codes]
    ids = [f"case{seed}-{number:03}" for number in range(rows)]
    features = pd.DataFrame(values, columns=["glcm_a", "glcm_b", "glcm_c", "glcm_d", "volume_a", "volume_b"])
    labels = {
        "subtype": np.array(classes)[codes],
        "age": rng.normal(60, 9, rows),
        "sex": rng.choice(["F", "M"], rows),
    }
    return features.assign(case_id=ids), pd.DataFrame({"case_id": ids, **labels})


def saved(folder, features, labels):
    folder.mkdir(exist_ok=True)
    features.to_csv(folder / "table.csv", index=False)
    labels.to_csv(folder / "labels.csv", index=False)
    return folder / "table.csv", folder / "labels.csv"


def trained(folder, features, labels, **options):
    table, labels = saved(folder, features, labels)
    options = {"repeats": 1, "permutations": 0, "config": SMALL} | options
    return train(table, folder / "out", labels=labels, target="subtype", **options)


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("validated")
    return trained(folder, *cohort(), repeats=2, permutations=19, clinical="age, sex")


def test_a_real_signal_is_validated_against_each_baseline(validated):
    metrics = json.loads((validated.model.path.parent / "metrics.json").read_text())
    assert list(metrics)[:6] == ["n", "accuracy", "balanced_accuracy", "auc", "intervals", "permutation_p"]
    assert metrics["n"] == 40 and metrics["balanced_accuracy"] > 0.9 and metrics["permutation_p"] == 0.05
    beaten = {name: figures["beaten"] for name, figures in metrics["baselines"].items()}
    assert beaten == {"largest_class": True, "volumes": True, "clinical": True}
    assert validated.validated and validated.verdict[0].startswith("Better than chance")
    page = (validated.model.path.parent / "report.html").read_text()
    assert page.index(validated.verdict[0]) < page.index("<img") and "L1 to L4 are left out" in page


def test_the_metrics_follow_from_the_out_of_fold_rows(validated):
    rows = pd.read_csv(validated.model.path.parent / "predictions.csv")
    assert len(rows) == 80 and not rows.duplicated(["case_id", "repeat"]).any()
    assert (rows["predicted"] == rows["label"]).mean() == pytest.approx(validated.metrics["accuracy"])
    assert (rows.filter(like="score_").idxmax(axis=1) == "score_" + rows["predicted"]).all()
    np.testing.assert_allclose(rows.filter(like="probability_").sum(axis=1), 1)
    assert rows["confident"].equals(rows["prediction_set"] == rows["predicted"]) and rows["confident"].any()


def test_the_model_holds_no_id_path_or_pickle(validated):
    with zipfile.ZipFile(validated.model.path) as archive:
        assert all(name.endswith((".json", ".npy")) for name in archive.namelist())
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"case0-" not in content and str(validated.model.path.parent.parent).encode() not in content


@pytest.mark.parametrize(
    ("shift", "permutations", "opening"), [(0, 19, "Not better than"), (3, 0, "Not tested")]
)
def test_an_unproven_model_calls_nobody_confident(tmp_path, shift, permutations, opening):
    result = trained(tmp_path, *cohort(shift=shift, seed=1), permutations=permutations)
    assert result.verdict[0].startswith(opening)
    calls = predict(result.model, tmp_path / "table.csv", tmp_path / "calls").table
    assert not (
        result.predictions["confident"].any() or calls["confident"].any() or calls["model_validated"].any()
    )


@pytest.mark.parametrize("exceptions", [0, 6])
def test_a_label_that_only_follows_the_site_is_named_and_drawn(tmp_path, exceptions):
    features, labels = cohort(60)
    labels["hospital"] = labels["subtype"].map({"Mesenchymal": "North", "Proneural": "South"})
    labels.loc[: exceptions - 1, "subtype"] = labels["subtype"][1 : exceptions + 1].to_numpy()
    result = trained(tmp_path, features, labels, site_column="hospital", permutations=19)
    assert result.metrics["permutation_p"] == 0.05 and not result.validated
    assert any(line.startswith("Explained by site alone") for line in result.verdict)
    with pytest.raises(InputError, match="ComBat would remove the signal"):
        trained(tmp_path, features, labels, site_column="hospital", combat=True)


def test_combat_recovers_a_signal_under_site_effects_and_flags_a_new_site(tmp_path):
    features, labels = cohort(60)
    features["hospital"] = np.repeat(["a", "b", "c"], 20)
    features[["glcm_a", "glcm_b", "glcm_c", "glcm_d"]] += np.repeat(
        [[0, 9, 0, 9], [9, 0, 0, 4], [0, 0, 9, 0]], 20, axis=0
    )
    plain = trained(tmp_path, features, labels, site_column="hospital")
    assert list(plain.metrics["site"]["leave_one_site_out"]["by_site"]) == ["a", "b", "c"]
    result = trained(tmp_path, features, labels, site_column="hospital", combat=True)
    assert result.metrics["auc"] > 0.95 > plain.metrics["auc"]
    features.loc[0, "hospital"] = "new"
    calls = predict(
        result.model, saved(tmp_path, features, labels)[0], tmp_path / "calls", site_column="hospital"
    ).table
    assert calls["unlike_training"][0] and calls["unlike_training"].sum() < 4
    assert (calls["predicted"] == labels["subtype"])[1:].mean() > 0.9


def test_neither_jobs_nor_the_order_of_rows_changes_a_result(tmp_path, validated):
    features, labels = cohort()
    options = {"repeats": 2, "permutations": 19, "clinical": "age, sex", "jobs": 2}
    again = trained(tmp_path, features.sample(frac=1, random_state=0), labels[::-1], **options)
    assert again.metrics == validated.metrics
    assert again.model.path.read_bytes() == validated.model.path.read_bytes()


def test_a_patients_scans_share_a_fold_and_count_once(tmp_path):
    features, labels = cohort(20)
    scans = pd.concat(
        [features.assign(person=features["case_id"], case_id=features["case_id"] + v) for v in "ab"]
    )
    result = trained(tmp_path, scans, labels.rename(columns={"case_id": "person"}), patient_column="person")
    assert (result.metrics["n"], result.metrics["n_cases"]) == (20, 40)
    assert (result.predictions.groupby(result.predictions["case_id"].str[:-1])["fold"].nunique() == 1).all()


def test_one_scan_under_two_names_is_one_patient(tmp_path):
    twice = [pd.concat([table, table.assign(case_id=table["case_id"] + "b")]) for table in cohort(20)]
    assert trained(tmp_path, *twice).metrics["n"] == 20


def test_dates_ids_constants_and_the_target_are_left_out_and_said(tmp_path):
    features, labels = cohort(shift=0)
    extra = {
        "coded": labels["subtype"] == "Proneural",
        "scan_date": 43_000 + np.arange(40) % 2 * 50 + np.arange(40) % 7,
    }
    result = trained(tmp_path, features.assign(**extra, row=range(40), flat=1).astype({"coded": int}), labels)
    left_out = result.metrics["features"]["left_out"]
    assert sorted(name for names in left_out.values() for name in names) == [
        "coded",
        "flat",
        "row",
        "scan_date",
    ]
    assert result.metrics["auc"] < 0.75 and "the target itself: 1 (coded)" in " ".join(
        result.metrics["notes"]
    )


def test_a_small_class_gets_fewer_folds_or_a_refusal(tmp_path):
    features, labels = cohort(classes=("a", "b", "c"), rows=15)
    ten_folds = Settings.model_validate({"model": {"folds": 10}, "execution": {"jobs": 1}})
    assert trained(tmp_path, features, labels, config=ten_folds).metrics["folds"] == 5
    with pytest.raises(InputError, match=r"14 patients \(a 5, b 5, c 4\) are too few .* in .*labels\.csv"):
        trained(tmp_path, features, labels[:-1])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda table: table.assign(case_id="x" + table["case_id"]), {}, "No case or sample joins"),
        (lambda table: table.replace({"case0-001": "case0-000"}), {}, "differing rows for case0-000"),
        (lambda table: table[["case_id"]].assign(flat=1), {}, "no feature that can be learnt from"),
        (lambda table: table, {"clinical": "weight"}, "no column 'weight'"),
        (lambda table: table, {"combat": True}, "at least two sites"),
        (lambda table: table, {"model": "tree"}, "svm, logistic, forest"),
    ],
)
def test_bad_input_is_refused_by_cause(tmp_path, change, options, message):
    features, labels = cohort()
    with pytest.raises(InputError, match=message):
        trained(tmp_path, change(features), labels, **options)


def test_no_input_or_training_result_is_overwritten(tmp_path, validated):
    table, labels = saved(tmp_path, *cohort())
    with pytest.raises(InputError, match="would be overwritten"):
        train(table, tmp_path, labels=labels.rename(tmp_path / "predictions.csv"), target="subtype")
    with pytest.raises(InputError, match="would be overwritten"):
        predict(validated.model, table, validated.model.path.parent)


@pytest.mark.parametrize("kind", ["logistic", "forest"])
def test_other_models_are_saved_and_users_text_stays_text(tmp_path, kind):
    classes = ("<b>$x^$", "=1+1", "ü")
    result = trained(tmp_path, *cohort(45, 5, classes), model=kind)
    table, _ = saved(tmp_path, *cohort(30, 5, classes, seed=1))
    calls = predict(result.model, table, tmp_path / "calls").calls
    assert np.mean([call.predicted == classes[row % 3] for row, call in enumerate(calls)]) > 0.9
    assert all("<b>$" not in (tmp_path / name / "report.html").read_text() for name in ("out", "calls"))
    assert ",=1+1" not in (tmp_path / "calls" / "predictions.csv").read_text()


def test_external_validation_is_told_from_scoring_the_training_set(tmp_path, validated):
    features, labels = cohort(60, seed=1)
    labels["subtype"] = labels["subtype"].str.lower()
    labels.loc[0, "subtype"] = "Neural"
    table, labels = saved(tmp_path, features, labels)
    metrics = predict(validated.model, table, tmp_path / "new", labels=labels).metrics
    assert metrics["n"] == 59 and metrics["auc"] > 0.95 and metrics["permutation_p"] == 0.001
    assert metrics["replicated"] and "case1-000: Neural" in metrics["verdict"][-1]
    table, labels = saved(tmp_path, *cohort())
    metrics = predict(validated.model, table, tmp_path / "old", labels=labels).metrics
    assert not metrics["replicated"] and metrics["verdict"][0].startswith("Not an external validation")


def test_a_patient_who_lacks_a_used_feature_or_is_unlike_the_rest(tmp_path, validated):
    features, labels = cohort(seed=2)
    used = validated.metrics["features"]["final"]["Proneural"]
    features.loc[0, used[0]], features.loc[1, used[0]], features.loc[2, "volume_b"] = np.nan, 40, np.nan
    calls = predict(
        validated.model, saved(tmp_path, features[features.columns[::-1]], labels)[0], tmp_path / "a"
    ).calls
    assert calls[0].predicted is None and not calls[0].scores and used[0] in calls[0].notes[0]
    assert calls[1].unlike_training and not calls[1].confident
    assert calls[2].predicted == "Mesenchymal" and sum(call.unlike_training for call in calls) < 5
    driver = calls[3].drivers[0]
    assert driver.value == pytest.approx(features.at[3, driver.feature]) and driver.contribution > 0
    assert abs(driver.training["Proneural"][2] - driver.training["Mesenchymal"][2]) == pytest.approx(3, abs=1)
    with pytest.raises(InputError, match=f"no numeric column {used[0]}"):
        predict(validated.model, saved(tmp_path, features.drop(columns=used[0]), labels)[0], tmp_path / "b")


def test_the_commands_print_the_verdict_and_refuse_images_for_a_tables_model(tmp_path, command):
    table, labels = saved(tmp_path, *cohort())
    options = ("--labels", labels, "--target", "subtype", "--repeats", 1, "--permutations", 0, "--jobs", 1)
    assert "Not tested against chance" in command("train", table, *options, "--out", tmp_path / "out")
    said = command("predict", tmp_path / "out" / "model.zip", tmp_path, "--out", tmp_path / "calls", status=2)
    assert "was trained on a table" in said


@pytest.mark.parametrize(
    "name",
    [
        "diagnostics_Image-original_Mean",
        "T1_diagnostics.Mask.original.VoxelNum",
        "general_info_VoxelNum",
        "SliceThickness",
    ],
)
def test_diagnostics_and_scanner_settings_are_no_features(name):
    features, labels = cohort()
    features[name] = features["glcm_a"] + np.arange(40) % 2
    source = read_source(features, labelling := Labelling(labels, "subtype"))
    training = assemble(source, source.join(labelling), labelling, SMALL, Classes.learner("svm"))
    assert training.left_out == {"diagnostics or scanner settings": [name]}
    assert name not in training.experiment.cohort.names


class Interrupt(Reporter):
    """Stops a command at its first progress bar, and keeps what it had said."""

    said = ""

    def say(self, text):
        self.said += text + "\n"

    def track(self, items, description, total):
        raise InterruptedError


@pytest.mark.parametrize("name", ["train", "run", "fit_signature"])
def test_the_classes_are_counted_before_the_slow_work(tmp_path, name):
    features, labels = cohort(14)
    labels.loc[:2, "subtype"] = ["pending", "pro-neural", "ND"]
    table, labels = saved(tmp_path, features, labels)
    if name == "run":
        make_phantom(0, spacing=6).write(tmp_path / "scans")
        features[["case_id"]].assign(T1=min(tmp_path.glob("scans/*.nii.gz"))).to_csv(table, index=False)
    options = {"genes_in": "columns"} if name == "fit_signature" else {}
    with pytest.raises(InterruptedError):
        getattr(radiogenomics, name)(
            table,
            tmp_path / "out",
            labels=labels,
            target="subtype",
            jobs=1,
            reporter=(log := Interrupt()),
            **options,
        )
    assert "Patients in each class of 'subtype': Proneural 7, Mesenchymal 5." in log.said
