import json
import shutil

import numpy as np
import pandas as pd
import pytest

from radiogenomics import train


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


def test_a_map_that_came_in_two_units_is_not_learnt_from(demo, tmp_path):
    """The unit follows the label here, as it does when two hospitals see different patients."""
    folder = tmp_path / "features"
    folder.mkdir()
    shutil.copy(demo / "run.toml", folder)
    cases, labels = pd.read_csv(demo / "cases.csv"), pd.read_csv(demo / "subtypes.csv")
    noise = np.random.default_rng(0).uniform(0.9, 1.1, (4, len(cases)))
    adc = np.where(labels["subtype"] == "Neural", 800, 0.0008)
    cases.assign(normal_ADC=adc * noise[0], normal_FA=0.2 * noise[0]).to_csv(
        folder / "cases.csv", index=False
    )
    features = {"intensity_ED_ADC_mean": adc * noise[1], "glcm_ED_ADC_energy": noise[2]}
    cases[["case_id"]].assign(**features, intensity_ED_FA_mean=noise[3]).to_csv(
        folder / "features.csv", index=False
    )
    options = {"target": "subtype", "repeats": 1, "permutations": 0, "jobs": 1}
    result = train(folder / "features.csv", tmp_path / "out", labels=demo / "subtypes.csv", **options)
    assert result.metrics["features"]["left_out"] == {
        "in units that differ between cases": ["intensity_ED_ADC_mean"]
    }


def test_too_few_patients_are_refused_before_any_image_is_read(command, data, tmp_path):
    matrix = data / "expression/glioma/TCGA_unified_CORE_ClaNC840.txt.gz"
    arguments = ("--expression", matrix, "--ids", data / "mri/brats_cases.csv", "--out", tmp_path)
    said = command("run", data / "mri/brats", *arguments, status=2)
    assert "6 of 32 join" in said
    assert "are too few" in said
    assert not (tmp_path / "cases").exists()


def test_labels_must_come_from_one_place(command, tmp_path):
    assert "either --expression" in command("run", tmp_path, "--out", tmp_path / "out", status=2)
