from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import distance_transform_edt

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.regions import ED, ET, NET, REGIONS
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.core.settings import FeatureSettings
from radiogenomics.features.case import case_features

PAPER, FULL = FeatureSettings(), FeatureSettings(set="full")
SHAPE = (40, 30, 24)


def blocks():
    labels = np.zeros(SHAPE, np.uint8)
    labels[4:20, 4:20, 4:16] = ED
    labels[6:16, 6:14, 6:12] = ET
    labels[8:12, 8:12, 8:10] = NET

    return labels


def make_case(labels=None, **images):
    labels = LabelMap(blocks() if labels is None else labels, np.eye(4))
    noise = np.random.default_rng(0).normal(100, 15, (4, *SHAPE))
    images = dict(zip(SEQUENCES, noise, strict=True)) | images
    atlas, ventricles = np.ones(SHAPE, np.uint8), np.zeros(SHAPE, np.uint8)
    atlas[11:] = 2
    ventricles[30:34, 2:28, 2:22] = 1
    return AlignedCase(
        {
            name: Image(data.astype(np.float32), np.eye(4))
            for name, data in images.items()
            if data is not None
        },
        labels.with_data(np.ones(SHAPE, np.uint8)),
        labels,
        labels,
        tuple(REGIONS),
        labels.with_data(atlas),
        labels.with_data(ventricles),
    )


def values(found, *parts):
    chosen = [value for name, value in found.items() if all(part in name for part in parts)]
    assert chosen
    return np.array(chosen)


def test_volumes_are_the_stored_voxel_counts():
    stored = np.array([NET] * 3 + [ED] * 50 + [ET] * 7, np.uint8).reshape(3, 4, 5)
    found = case_features(
        replace(make_case(), stored_labels=LabelMap(stored, np.diag([-1, 0.5, 5, 1]))), PAPER
    )
    for region, count in {"NET": 3, "ED": 50, "ET": 7, "TC": 10, "WT": 60}.items():
        assert found[f"volume_{region}_ml"] == pytest.approx(count * 0.0025)
    assert found["volume_ET_over_TC"] == pytest.approx(0.7)
    assert found["volume_WT_over_brain"] == pytest.approx(0.15 / 28.8)


def test_planted_values_come_back():
    enhanced = np.choose(blocks(), [100, 60, 100, 0, 190])
    found = case_features(make_case(T1Gd=enhanced), PAPER)
    assert found["location_TC_frontal_pct"] == found["location_TC_temporal_pct"] == 50
    assert (found["location_TC_ventricle_mm"], found["location_ED_ventricle_mm"]) == (15, 11)
    assert (found["shape2d_TC_area_mm2"], found["shape2d_TC_extent"]) == (80, 1)
    assert found["intensity_ET_T1Gd_mean"] == 190
    assert values(found, "histogram_TC_T1Gd") == pytest.approx([100 * 32 / 480, 0, 0, 0, 100 * 448 / 480])
    assert (found["edge_TC_T1Gd_sharpness"], found["edge_NET_T1Gd_sharpness"]) == (90, 130)


@given(seed=st.integers(0, 1000))
def test_the_ventricle_distance_is_the_mean_of_the_hundred_shortest_paths(seed):
    random = np.random.default_rng(seed)
    core, ventricles = (
        radius > np.linalg.norm(np.indices(SHAPE).T - random.uniform(6, 18, 3), axis=-1).T
        for radius in (random.uniform(1.5, 7), 8)
    )
    case = make_case((core * ET).astype(np.uint8), **dict.fromkeys(SEQUENCES))
    case = replace(case, ventricles=case.labels.with_data(ventricles.astype(np.uint8)))
    paths = distance_transform_edt(~core) + distance_transform_edt(~ventricles | core)
    expected = np.sort(paths, axis=None)[:100].mean()
    assert case_features(case, PAPER)["location_TC_ventricle_mm"] == pytest.approx(expected)


def test_the_full_set_holds_the_papers_unchanged():
    paper, full = case_features(make_case(), PAPER), case_features(make_case(), FULL)
    assert all(np.isfinite(value) or name.startswith("shape2d_NET") for name, value in paper.items())
    assert {name: full[name] for name in paper} == paper


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [PAPER, FULL, FeatureSettings(log_sigmas_mm=[1], local_intensity=True)])
def test_whatever_is_missing_leaves_the_same_columns(settings):
    expected = list(case_features(make_case(), settings))
    lacking = case_features(make_case(np.where(blocks() == ET, NET, blocks()), T2=None), settings)
    binary = case_features(replace(make_case(), known_regions=("WT",)), settings)
    nothing = case_features(make_case(0 * blocks()), settings)
    assert list(lacking) == list(binary) == list(nothing) == expected
    assert lacking["volume_ET_ml"] == lacking["volume_ET_over_TC"] == 0
    assert np.isnan(values(lacking, "_T2_")).all()
    assert np.isnan(values(lacking, "_ET_T1_")).all()
    assert np.isnan(np.r_[values(binary, "_ED_"), values(binary, "_TC_"), values(binary, "_ET_")]).all()
    assert np.isfinite(values(binary, "_WT_T1_")).all()
    assert binary["shape2d_WT_area_mm2"] == 256


def test_a_map_is_measured_where_known_in_its_own_units():
    diffusivity = np.where(blocks() > 0, 0.0012, 0.0008)
    diffusivity[:, :, 6:12] = np.nan
    found = case_features(make_case(MD=diffusivity), FeatureSettings(bin_width=5))
    assert found["intensity_ED_MD_mean"] == pytest.approx(0.0012)
    assert found["histogram_ED_MD_bin3_pct"] == 100
    assert np.isnan(values(found, "_TC_MD_")).all()


def test_cropping_does_not_change_filtered_features():
    settings = FeatureSettings(log_sigmas_mm=[1], wavelet="haar", local_intensity=True)
    near = blocks() * (blocks() != ED)
    far = near.copy()
    far[0, 0, 0] = far[-1, -1, -1] = ED
    cropped, whole = (case_features(make_case(labels), settings) for labels in (near, far))
    assert values(cropped, "_ET_T1_") == pytest.approx(values(whole, "_ET_T1_"))


def test_the_pyradiomics_engine_fills_every_regions_columns():
    pytest.importorskip("radiomics")
    labels = np.where(blocks() == NET, ET, blocks())
    labels[9, 9, 9] = NET
    case = make_case(labels, T2=None)
    found = case_features(case, FeatureSettings(pyradiomics='{"featureClass": {"firstorder": ["Mean"]}}'))
    assert len(values(found, "pyradiomics")) == 20
    expected = case_features(case, PAPER)
    assert found["pyradiomics_ED_T1_original_firstorder_Mean"] == pytest.approx(
        expected["intensity_ED_T1_mean"]
    )
    assert found["volume_ED_ml"] == expected["volume_ED_ml"]
    assert np.isnan(np.r_[values(found, "pyradiomics_NET"), values(found, "_T2_")]).all()
