"""A result folder as the first release wrote it, for ten phantoms, without its images and pages."""

import shutil
from pathlib import Path

import pandas as pd

import radiogenomics
from radiogenomics.cohort.extraction import read_extraction


def test_format_1_opens_whole_and_trains(tmp_path):
    folder = tmp_path / "results"
    shutil.unpack_archive(Path(__file__).with_name("result_folder_format_1.zip"), folder)
    extraction = read_extraction(folder)
    stored = pd.read_csv(folder / "features.csv", index_col="case_id")
    assert extraction.features.shape == stored.shape
    assert extraction.features.volume_WT_ml.tolist() == stored.volume_WT_ml.tolist()
    assert extraction.settings.preprocess.spacing_mm == 3

    pd.DataFrame({"subtype": ["small", "large"] * 5}, stored.index).to_csv(tmp_path / "labels.csv")
    options = {"target": "subtype", "repeats": 1, "permutations": 0, "jobs": 1}
    metrics = radiogenomics.train(
        folder, tmp_path / "model", labels=tmp_path / "labels.csv", **options
    ).metrics
    assert metrics["n"] == 10
    assert metrics["features"]["location_atlases"]
