"""Leakage correction outdates the first release's models and folders only where they have a DSC series."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import radiogenomics as rg
from radiogenomics.io.images.volumes import write_volume
from radiogenomics.study.phantoms import make_phantom
from tests.study.stages.perfusion import leaky_series

STORED = Path(__file__).parents[1] / "io/result_folder_format_1.zip"
QUICK = {"model": {"kind": "logistic", "repeats": 1, "permutations": 0, "location_atlases": False}}


def first_release(folder, *, dsc):
    """A folder that 0.1.0 wrote, with a DSC series' columns if wanted, and a model with its fingerprint."""
    shutil.unpack_archive(STORED, folder)
    for name, column in (
        {"features": "intensity_ED_rCBV_mean", "cases": "DSC_signal_drop"}.items() if dsc else ()
    ):
        table = pd.read_csv(folder / f"{name}.csv").copy()
        table.assign(**{column: table.index % 3 + 0.5}).to_csv(folder / f"{name}.csv", index=False)
    labels = pd.Series(["a", "b"] * 5, pd.read_csv(folder / "features.csv")["case_id"])
    return rg.train(folder, labels=labels, config=rg.Settings(**QUICK), jobs=1, reporter=rg.Terminal()).model


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    """One patient with a DSC series, extracted now under the stored folder's settings."""
    folder, phantom = tmp_path_factory.mktemp("today"), make_phantom(0, spacing=3)
    write_volume(phantom.write(folder / "mri/P1") / "dsc.nii.gz", leaky_series(phantom))
    settings = rg.Settings(preprocess={"spacing_mm": 3}, pages={"patient_pages": False})
    extracted = rg.extract(folder / "mri", folder / "out", config=settings, jobs=1)
    assert extracted.features.at["P1", "intensity_ED_rCBV_mean"] == pytest.approx(3, rel=0.1)
    return folder, settings


def test_a_model_without_perfusion_calls_todays_extractions(tmp_path, today, capsys):
    (folder, settings), model = today, first_release(tmp_path / "old", dsc=False)
    assert "leakage" not in capsys.readouterr().out
    from_folder = model.predict(folder / "out")
    out = shutil.copytree(folder / "out", tmp_path / "calls")  # which spares extracting again
    from_images = rg.predict(model, folder / "mri", out, config=settings, jobs=1).table
    assert from_folder["predicted"].notna().all() and from_images.equals(from_folder)


def test_a_model_or_folder_of_uncorrected_series_says_how_to_retrain(tmp_path, today, capsys):
    model = first_release(tmp_path / "old", dsc=True)
    assert "not corrected for leakage. Run extract again, then retrain" in capsys.readouterr().out
    assert len(model.predict(tmp_path / "old")) == 10
    for cases in ("out", "mri"):
        with pytest.raises(rg.InputError, match=r"corrected for leakage. Run extract again.*retrain"):
            rg.predict(model, today[0] / cases, tmp_path / cases, jobs=1)
    assert not (tmp_path / "mri/features.csv").exists()
