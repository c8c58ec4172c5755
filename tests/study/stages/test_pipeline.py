"""The stages on real scans, against outside references."""

import nibabel as nib
import numpy as np
import pandas as pd
import pytest

import radiogenomics
from pipelines.accuracy import location_agreement, raw_case_agreement

CASE = "Brats18_TCIA01_201_1"


def store_sagittally(source, folder):
    folder.mkdir()
    for path in source.iterdir():
        nib.load(path).as_reoriented(np.array([[2, -1], [0, 1], [1, -1]])).to_filename(folder / path.name)


@pytest.fixture(scope="module")
def tcga(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("tcga")
    return location_agreement(data, out), out / "results"


def test_locations_agree_with_bakas(tcga):
    assert tcga[0]["region overlap %"] >= 93
    assert tcga[0]["ventricle gap mm"] < 3


def test_good_cases_are_ok_and_their_volumes_are_voxel_counts(data, tcga):
    assert set(pd.read_csv(tcga[1] / "cases.csv").status) == {"ok"}
    for row in pd.read_csv(tcga[1] / "features.csv").itertuples():
        mask = np.asarray(nib.load(data / f"mri/brats/{row.case_id}/{row.case_id}_seg.nii.gz").dataobj)
        volumes = [row.volume_NET_ml, row.volume_ED_ml, row.volume_ET_ml]
        assert volumes == pytest.approx([np.sum(mask == label) / 1000 for label in (1, 2, 4)])


def test_features_ignore_axis_order_seed_jobs_and_other_cases(data, tcga, tmp_path):
    store_sagittally(data / "mri/brats" / CASE, tmp_path / CASE)
    alone = radiogenomics.extract(tmp_path / CASE, tmp_path / "out", seed=7, jobs=1).features.loc[CASE]
    in_cohort = pd.read_csv(tcga[1] / "features.csv", index_col="case_id").loc[CASE]
    np.testing.assert_allclose(alone, in_cohort[alone.index], rtol=1e-4)


def test_the_raw_case_needs_no_help_in_any_axis_order(data, tmp_path):
    extracted = radiogenomics.extract(data / "mri/raw", tmp_path)
    assert extracted.statuses == {"TCGA-FG-6692": "ok"}
    assert extracted.features["surgical_WT_foci"].tolist() == [1]  # its frontal marrow is no second focus
    store_sagittally(data / "mri/raw/TCGA-FG-6692", tmp_path / "turned")
    turned = radiogenomics.extract(tmp_path / "turned", tmp_path / "again").features
    assert np.isclose(turned, extracted.features, rtol=0.01, equal_nan=True).mean() >= 0.99
    agreement = raw_case_agreement(data, tmp_path)
    assert agreement["brain Dice"] >= 0.96
    assert agreement["WT Dice"] >= 0.8
