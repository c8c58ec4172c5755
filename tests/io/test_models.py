from pathlib import Path

import numpy as np
import pytest

from radiogenomics import InputError
from radiogenomics.core.settings import ModelSettings
from radiogenomics.io.bundle import read_bundle, write_bundle
from radiogenomics.io.models import find_model, read_model, write_model
from radiogenomics.model.applicability import ApplicabilityDomain
from radiogenomics.model.cohort import Cohort
from radiogenomics.model.location import Cores
from radiogenomics.model.targets import Classes
from radiogenomics.model.trained import ModelCard, TrainedModel, class_quantiles
from radiogenomics.model.validation import Experiment

# Written once from synthetic_model("svm") and never again: every later version must open it.
FORMAT_1 = Path(__file__).with_name("model_format_1.zip")


def synthetic_cohort():
    rows, labels = np.arange(30), np.arange(30) % 3
    values = np.sin(np.outer(rows + 1, [1.0, 2.7, 4.1])) + np.eye(3)[labels] * [1.5, 1.5, 0]
    masks = np.zeros((30, 12, 6, 6), dtype=bool)
    for row, start in enumerate(np.where(labels == 2, 6, 0) + rows % 2):
        masks[row, start : start + 5] = True
    sites = np.where(rows < 14, "north", "south")
    return Cohort.of(["volume_ET_ml", "glcm_a", "glcm_b"], values + 2, None, sites, Cores.of(masks)), labels


def synthetic_model(kind):
    cohort, labels = synthetic_cohort()
    experiment = Experiment(
        cohort,
        Classes.of(labels),
        Classes.learner(kind),
        ModelSettings(kind=kind, repeats=1, trees=5, combat=True),
        (0,),
    )
    fitted = experiment.final_model()
    card = ModelCard(
        target="class",
        patients={"A": 10, "B": 10, "C": 10},
        validated=False,
        why_not_validated="It was trained on synthetic data.",
        synthetic=True,
        verdict=[],
        cross_validation={},
        coverage=0.9,
        settings={},
        features_fingerprint=None,
        made_by="radiogenomics 0.1.0",
    )
    calibration = experiment.calibrate(experiment.cross_validate())
    summaries = ApplicabilityDomain.fit(fitted, cohort), class_quantiles(fitted, cohort, labels)
    return TrainedModel(card, cohort.names, fitted, calibration, *summaries)


def calls(model):
    return model.predict(synthetic_cohort()[0], [str(row) for row in range(30)], {})


@pytest.mark.parametrize("kind", ["svm", "logistic", "forest"])
def test_a_saved_model_makes_the_same_calls(tmp_path, kind):
    model = synthetic_model(kind)
    write_model(tmp_path / "model.zip", model)
    assert calls(read_model(find_model(tmp_path))) == calls(model)


def test_a_format_1_model_still_gives_its_calls():
    found = calls(read_model(FORMAT_1))
    assert "".join(call.predicted for call in found) == "ABC" * 10
    assert list(found[0].scores.values()) == pytest.approx([1.1972, -2.0503, -1.124], abs=1e-4)
    assert list(found[0].probabilities.values()) == pytest.approx([0.9999, 0.0, 0.0], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("forest/children", np.zeros_like),
        ("forest/feature", lambda array: array + 100),
        ("scaler/mean", lambda array: array[1:]),
        ("atlas/sizes", lambda array: array[1:]),
        ("combat/factor", np.ravel),
    ],
)
def test_parts_that_do_not_fit_are_refused(tmp_path, name, damage):
    write_model(tmp_path / "model.zip", synthetic_model("forest"))
    bundle = read_bundle(tmp_path / "model.zip", "model")
    write_bundle(
        tmp_path / "model.zip",
        "model",
        1,
        bundle.manifest,
        bundle.arrays | {name: damage(bundle.arrays[name])},
    )
    with pytest.raises(InputError, match=r"model\.zip is damaged"):
        read_model(tmp_path / "model.zip")


def test_cores_on_another_grid_than_the_atlas_are_refused():
    with pytest.raises(InputError, match="another atlas grid"):
        read_model(FORMAT_1).fitted.atlas.features(Cores.of([np.ones((20, 20, 20))]))
    with pytest.raises(InputError, match="another atlas grid"):
        Cores.of([np.ones((4, 4, 4)), np.ones((8, 8, 8))])


def test_the_packaged_model_reads_enhancement_as_wild_type():
    model = read_model(find_model("IDH"))
    assert model.card.validated and model.card.portable and "glioblastoma" in model.card.caveat
    assert all(name.startswith(("volume_", "location_")) for name in model.features)
    typical = np.nan_to_num(model.quantiles[:, :, 2].T)
    found = model.predict(Cohort.of(model.needs, typical), ["a", "b"], {})
    assert [call.predicted for call in found] == ["Mutant", "WT"]
    enhancing = model.needs.index("volume_ET_over_TC")
    assert typical[0, enhancing] < 0.2 < 0.5 < typical[1, enhancing]
