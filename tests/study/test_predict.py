"""train and predict on images."""

import shutil

import numpy as np
import pandas as pd
import pytest

from radiogenomics import InputError, Settings, extract, predict, train
from radiogenomics.io.models import read_model
from radiogenomics.io.results.run_file import read_record
from radiogenomics.study.phantoms import make_phantom
from radiogenomics.study.stages import versions

COARSE = {"preprocess": {"spacing_mm": 3}, "execution": {"jobs": 1}, "pages": {"patient_pages": False}}


def settings(**model):
    return Settings.model_validate(COARSE | {"model": {"repeats": 1, "permutations": 0, **model}})


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Twelve phantoms whose label is the side of their tumour, trained on in their extract folder."""
    folder = tmp_path_factory.mktemp("study")
    sides = {f"P{number:02}": 1 if number % 2 else -1 for number in range(12)}
    for seed, (name, side) in enumerate(sides.items()):
        make_phantom(seed, "Mesenchymal", spacing=3, side=side).write(folder / "synthetic-input" / name)
    pd.DataFrame({"case_id": list(sides), "side": list(sides.values())}).to_csv(
        folder / "labels.csv", index=False
    )
    extract(folder / "synthetic-input", folder / "out", config=settings())
    train(
        folder / "out",
        folder / "out",
        labels=folder / "labels.csv",
        target="side",
        config=settings(kind="logistic"),
    )
    return folder


def test_training_in_the_extract_folder_keeps_its_record_and_its_mark(study):
    record, model = read_record(study / "out"), read_model(study / "out" / "model.zip")
    assert record["features_fingerprint"] == model.card.features_fingerprint
    assert record["command"] == "train"
    assert record["synthetic"] and record["scans"] and set(record["inputs"]) == {"features", "labels"}
    assert model.card.synthetic and "synthetic" in model.card.why_not_validated and model.fitted.uses_atlas
    page = (study / "out" / "report.html").read_text()
    assert "Where each class lies" in page and "Synthetic data" in page and "P11" in page


def test_images_and_their_features_give_the_same_scores(study, tmp_path):
    model = study / "out" / "model.zip"
    from_features = predict(model, study / "out" / "features.csv", tmp_path / "a").table.set_index("case_id")
    from_images = predict(model, study / "synthetic-input" / "P03", tmp_path / "b", jobs=1).table.set_index(
        "case_id"
    )
    np.testing.assert_allclose(
        from_images.filter(like="score_"), from_features.filter(like="score_").loc[["P03"]]
    )
    assert from_images.at["P03", "predicted"] == "1"
    with pytest.raises(InputError, match="uses L1 to L4"):
        predict(model, shutil.copy(study / "out" / "features.csv", tmp_path), tmp_path / "c")


def test_features_made_another_way_are_refused(study, tmp_path, monkeypatch):
    other = Settings.model_validate(COARSE | {"features": {"bin_count": 8}})
    extract(study / "synthetic-input" / "P03", tmp_path / "other", config=other)
    with pytest.raises(InputError, match="other settings or another version"):
        predict(study / "out", tmp_path / "other", tmp_path / "a")
    monkeypatch.setitem(versions.VERSIONS, "measure", versions.Version(0, {}))
    with pytest.raises(InputError, match="retrain"):
        predict(study / "out", study / "synthetic-input", tmp_path / "b")


def test_doubtful_cases_are_not_trained_on_and_rejected_ones_get_no_call(study, tmp_path):
    folder = shutil.copytree(study / "out", tmp_path / "features")
    cases = pd.read_csv(folder / "cases.csv", dtype=str)
    cases.loc[:1, ["status", "reason"]] = "review", "poor alignment"
    cases.to_csv(folder / "cases.csv", index=False)
    (folder / "review.csv").write_text("case_id,decision\nP01,reject\n")
    result = train(
        folder / "features.csv", tmp_path / "a", labels=study / "labels.csv", target="side", config=settings()
    )
    assert result.metrics["n"] == 10 and not result.metrics["features"]["location_atlases"]
    calls = predict(result.model, folder, tmp_path / "b").calls
    assert calls[0].predicted and "awaits review" in calls[0].notes[0]
    assert calls[1].predicted is None and "rejected" in calls[1].notes[0]
