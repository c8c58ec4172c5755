"""A result is shown only for as long as what it was made from holds."""

import shutil

import numpy as np
import pandas as pd
import pytest

import radiogenomics
from radiogenomics import InputError
from radiogenomics.cohort.extraction import read_extraction
from radiogenomics.io.results.run_file import read_record
from radiogenomics.study.demo import simulate_expression
from radiogenomics.study.phantoms import LOOKS
from radiogenomics.study.stages import versions
from tests.study.folder.study import SETTINGS, snapshot

CALL = "Prediction: "


def test_a_model_keeps_its_report_and_record_while_its_features_hold(trained):
    before, record = snapshot(trained.out), read_record(trained.out)
    trained.extract()
    assert read_record(trained.out) == record
    for name in ("model.zip", "metrics.json", "report.html", "run.toml"):
        assert (trained.out / name).read_bytes() == before[trained.out / name]
    (trained.mri / "P99").mkdir()
    (trained.mri / "P99/t1.nii.gz").touch()
    assert trained.extract(config=SETTINGS.model_copy(update={"seed": 4})).failed == ["P99"]
    assert "Verdict" in trained.page() and trained.page().count("Cases, worst first</h2>") == 1
    assert "P99" in trained.page() and "seed = 0" in trained.page("run.toml")


@pytest.mark.parametrize("change", ["scan", "correction", "decision"])
def test_a_model_whose_data_changed_is_set_aside_until_the_next(trained, change):
    model = (trained.out / "model.zip").read_bytes()
    {
        "scan": lambda: trained.scan("P01", 20),
        "correction": lambda: trained.correct("P01"),
        "decision": lambda: trained.decide(P01="reject"),
    }[change]()
    trained.extract()
    assert "no longer matches" in trained.listener.said
    assert (trained.out / "outdated/model.zip").read_bytes() == model
    assert "Verdict" in trained.page("outdated/report.html") and "Verdict" not in trained.page()
    assert not any((trained.out / name).exists() for name in ("model.zip", "metrics.json", "predictions.csv"))
    assert read_record(trained.out)["command"] == "extract"
    trained.train()
    assert not (trained.out / "outdated").exists()


def test_new_subtype_calls_outdate_the_model_even_if_the_run_then_stops(trained):
    def run(classes):
        planted = {f"P{number:02}": classes[number % len(classes)] for number in range(1, 15)}
        simulate_expression(planted).to_csv(trained.root / "genes.csv", index=False)
        radiogenomics.run(trained.mri, trained.out, expression=trained.root / "genes.csv", config=SETTINGS)

    run(["Classical", "Proneural"])
    assert set(read_record(trained.out)["inputs"]) >= {"expression", "features", "labels"}
    with pytest.raises(InputError, match="too few"):
        run(list(LOOKS))
    assert not (trained.out / "model.zip").exists() and "Verdict" not in trained.page()


def test_no_call_or_model_comes_from_a_mask_that_has_since_been_corrected(trained):
    assert trained.predict().calls[0].predicted
    correction = trained.correct("P01")
    result = trained.predict()
    assert result.calls[0].predicted is None and result.calls[1].predicted and result.failed == ["P01"]
    assert "radiogenomics extract" in trained.listener.said
    assert not (trained.root / "calls/cases/P01").exists()
    with pytest.raises(InputError, match="mask of P01 has changed"):
        trained.train()
    trained.extract()
    assert trained.predict().calls[0].predicted
    correction.unlink()
    assert trained.predict().failed == ["P01"]


@pytest.mark.parametrize("source", ["mri", "out"])
@pytest.mark.parametrize("fate", ["fails", "leaves"])
def test_a_case_that_was_called_keeps_no_page_once_it_fails_or_leaves(study, source, fate):
    study.predict(study.root / source)
    assert CALL in (study.root / "calls/cases/P01/report.html").read_text(encoding="utf-8")
    (study.mri / "P01/t1.nii.gz").write_bytes(b"") if fate == "fails" else shutil.rmtree(study.mri / "P01")
    study.extract()
    study.predict(study.root / source)
    assert not (study.root / "calls/cases/P01/report.html").exists()


def test_calls_in_an_extract_folder_go_with_the_features_that_gave_them(study):
    page = study.page("cases/P02/report.html")
    study.predict(out="out")
    study.extract()
    assert (study.out / "predictions.csv").exists() and CALL in study.page("cases/P02/report.html")
    study.scan("P01", 7)
    study.extract()
    assert not (study.out / "predictions.csv").exists() and "Calls" not in study.page()
    assert study.page("cases/P02/report.html").split() == page.split()


@pytest.mark.parametrize("name", ["segmentation_corrected.nii.gz", "segmentation.nii.gz"])
@pytest.mark.parametrize("measured_first", [True, False])
def test_a_correction_is_not_used_on_other_scans(study, name, measured_first):
    saved = study.correct("P01", name=name).read_bytes()
    if measured_first:
        assert study.extract().features.at["P01", "volume_ED_ml"] == 0
    study.scan("P01", 6)
    for _ in range(2):
        result = study.extract()
        assert result.statuses["P01"] == "review" and "scans have changed" in result.reasons["P01"]
        assert result.features.at["P01", "volume_ED_ml"] > 0
    (study.out / "cases/P01/segmentation.nii.gz").write_bytes(saved)  # as the message advises
    result = study.extract()
    assert result.statuses["P01"] == "ok" and result.features.at["P01", "volume_ED_ml"] == 0


def test_a_correction_outlasts_a_scan_that_is_added_or_unreadable_for_a_while(study):
    t2 = (study.mri / "P01/t2.nii.gz").rename(study.root / "t2.nii.gz")
    study.extract()
    study.correct("P01")
    (study.mri / "P01/t2.nii.gz").write_bytes(b"")
    assert study.extract().failed == ["P01"]
    t2.replace(study.mri / "P01/t2.nii.gz")
    result = study.extract()
    assert result.statuses["P01"] == "ok" and result.features.at["P01", "volume_ED_ml"] == 0


@pytest.mark.parametrize(
    "name", ["segmentation.nii", "Segmentation_corrected.nii", "segmentation corrected.nii.gz"]
)
def test_a_correction_may_be_named_as_editors_name_it(study, name):
    study.correct("P01", name=name)
    assert study.extract().features.at["P01", "volume_ED_ml"] == 0


@pytest.mark.parametrize(("name", "status"), [("mask_v2.nii.gz", "review"), ("overlay.nii", "ok")])
def test_any_other_image_in_a_cases_folder_is_named(study, name, status):
    study.correct("P01", name=name)
    assert study.extract().statuses["P01"] == status
    assert name in study.listener.said and name in study.page("cases.csv")


@pytest.mark.parametrize("renamed", ["p01", "P1"])
def test_a_correction_in_a_renamed_folder_is_used_or_named(study, renamed):
    study.correct("P01")
    (study.out / "cases/P01").rename(study.out / "cases" / renamed)
    used = (study.out / "cases/P01").exists()  # where letter case does not count
    for command in (study.extract, study.predict):
        command()
        assert used or f"cases/{renamed}/segmentation_corrected.nii.gz was not used" in study.listener.said
    assert (study.table("features.csv").at["P01", "volume_ED_ml"] == 0) == used


def test_a_correction_has_our_labels_whichever_it_holds(study):
    before = study.table("features.csv").loc["P01"]
    study.correct("P01", lambda labels: labels == 1)
    study.correct("P02", lambda labels: np.minimum(labels, 3))
    features = study.extract().features
    assert features.at["P01", "volume_NET_ml"] == features.at["P01", "volume_WT_ml"] == before.volume_NET_ml
    assert features.at["P01", "volume_ET_ml"] == 0 < features.at["P02", "volume_ET_ml"]


def test_a_stray_label_gets_advice_that_works_and_the_images_to_follow_it(study):
    study.correct("P01", lambda labels: np.where(labels == 1, 5, labels))
    reason = study.extract().reasons["P01"]
    assert "label 5" in reason and "--label-scheme" not in reason
    assert all(
        (study.out / f"cases/P01/{name}.nii.gz").exists() for name in ("T1Gd", "FLAIR", "segmentation")
    )
    study.correct("P01", lambda labels: labels)
    assert study.extract().statuses["P01"] == "ok"


@pytest.mark.parametrize(("typed", "hint"), [("1", "zeros of 001"), ("P0l", ""), ("", "")])
def test_a_decision_on_no_case_stops_every_command(study, typed, hint):
    (study.mri / "P01").rename(study.mri / "001")
    study.extract()
    study.decide(**{typed: "reject"})
    for command in (study.extract, study.train, study.predict):
        with pytest.raises(InputError, match=f"rejects '{typed}' names no case.*{hint}"):
            command()


def test_a_decision_on_a_case_that_left_is_named_and_kept(study):
    study.decide(P01="reject")
    (study.mri / "P01").rename(study.root / "P01")
    shutil.rmtree(study.out / "cases/P01")
    study.extract()
    assert "rejects P01, which is no longer among the cases" in study.listener.said
    (study.root / "P01").rename(study.mri / "P01")
    study.extract()
    assert read_extraction(study.out).usable == ["P02"]


@pytest.mark.parametrize("accepted_while", ["failed", "doubtful"])
def test_an_acceptance_covers_only_the_doubts_that_were_shown(study, accepted_while):
    t1 = study.mri / "P01/t1.nii.gz"
    whole = t1.read_bytes()
    (study.mri / "P01/t2.nii.gz").unlink()
    if accepted_while == "doubtful":
        study.extract()
        (study.out / "review.csv").write_text(study.page("review.csv").replace("P01,", "P01,accept"))
    t1.write_bytes(b"")
    study.extract()
    if accepted_while == "failed":
        study.decide(P01="accept")
    study.extract()
    assert "accepts P01, which failed" in study.listener.said
    t1.write_bytes(whole)
    study.extract()
    assert ("P01" in read_extraction(study.out).usable) == (accepted_while == "doubtful")


def test_an_acceptance_does_not_pass_to_other_scans(study):
    for seed in (0, 6):
        study.scan("P01", seed)
        (study.mri / "P01/t2.nii.gz").unlink()
        study.extract()
        assert read_extraction(study.out).usable == ["P02"]
        study.decide(P01="accept")
        assert read_extraction(study.out).usable == ["P01", "P02"]


@pytest.mark.parametrize("asset", [name for version in versions.VERSIONS.values() for name in version.assets])
def test_a_changed_asset_outdates_caches_and_models(study, asset, monkeypatch):
    shutil.rmtree(study.mri / "P02")
    (study.mri / "P01/seg.nii.gz").unlink()
    monkeypatch.setattr(versions, "ASSETS", shutil.copytree(versions.ASSETS, study.root / "assets"))
    before = study.extract().record["features_fingerprint"]
    with (versions.ASSETS / asset).open("ab") as stream:
        stream.write(b"\0")
    stamp = (study.out / "cases/P01/cache/labels.npz").stat().st_mtime_ns
    assert study.extract().record["features_fingerprint"] != before
    assert "Unchanged" not in study.listener.said
    segmented_anew = (study.out / "cases/P01/cache/labels.npz").stat().st_mtime_ns != stamp
    assert segmented_anew == asset.startswith("networks")


@pytest.mark.parametrize("segment", [False, True])
def test_the_supplied_mask_is_either_in_a_corrections_key_or_not_read(study, segment):
    study.correct("P01", lambda labels: labels * (labels == 2))
    assert study.extract(segment=segment).features.at["P01", "volume_ET_ml"] == 0
    study.correct("P01", lambda labels: labels > 0, name="../../../mri/P01/seg.nii.gz")
    resumed = study.extract(segment=segment).features
    assert np.isnan(resumed.at["P01", "volume_ET_ml"]) != segment
    shutil.rmtree(study.out / "cases/P01/cache")
    pd.testing.assert_frame_equal(study.extract(segment=segment).features, resumed)
