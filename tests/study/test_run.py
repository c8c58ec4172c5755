import json

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def demo(command, tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    command("demo", "--out", out)
    return out


def test_the_demo_recovers_its_planted_subtypes_and_says_that_it_is_synthetic(demo):
    metrics = json.loads((demo / "metrics.json").read_text())
    assert metrics["balanced_accuracy"] >= 0.85
    assert metrics["synthetic"]
    assert not metrics["model_validated"]
    assert set(pd.read_csv(demo / "cases.csv").status) == {"ok"}
    for page in (demo / "report.html", demo / "cases/synthetic-01/report.html"):
        assert "Synthetic data" in page.read_text()


def test_predictions_from_scans_and_from_features_are_the_same(command, demo, tmp_path):
    command(
        "predict", demo / "model.zip", demo / "synthetic-input/mri/synthetic-02", "--out", tmp_path / "scans"
    )
    command("predict", demo / "model.zip", demo, "--out", tmp_path / "features")
    scans, features = (
        pd.read_csv(tmp_path / name / "predictions.csv", index_col="case_id").loc["synthetic-02"]
        for name in ("scans", "features")
    )
    assert scans.predicted == "Mesenchymal"
    np.testing.assert_allclose(*(row.filter(like="score_").astype(float) for row in (scans, features)))


def test_too_few_patients_are_refused_before_any_image_is_read(command, data, tmp_path):
    matrix = data / "expression/glioma/TCGA_unified_CORE_ClaNC840.txt.gz"
    arguments = ("--expression", matrix, "--ids", data / "mri/brats_cases.csv", "--out", tmp_path)
    said = command("run", data / "mri/brats", *arguments, status=2)
    assert "6 of 32 join" in said
    assert "are too few" in said
    assert not (tmp_path / "cases").exists()


def test_labels_must_come_from_one_place(command, tmp_path):
    assert "either --expression" in command("run", tmp_path, "--out", tmp_path / "out", status=2)
