"""Diffusion and perfusion, from files on disk through `extract`."""

import json

import numpy as np
import pandas as pd
import pytest

from radiogenomics import extract
from radiogenomics.core.image import Image
from radiogenomics.io.images.volumes import write_volume
from radiogenomics.preprocess.linear import motion
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.separable import smooth
from radiogenomics.study.phantoms import make_phantom

pytest.importorskip("dipy")

DIRECTIONS = (
    np.array([(0, 0, 0), (1, 1, 0), (1, -1, 0), (1, 0, 1), (1, 0, -1), (0, 1, 1), (0, 1, -1)]) / 2**0.5
)
# The head moves by 9 mm and 6 degrees between the scans, which the headers do not tell.
MOVEMENT = motion(np.array([6, -5, 4, 0.06, -0.05, 0.07, *[0] * 6]), np.zeros(3))


def write_cohort(folder):
    phantom = make_phantom(3)
    t2 = phantom.images["T2"]
    grid = t2.grid.with_spacing(np.array([2.5, 2.5, 4]))
    anatomy = resample(t2, grid).data
    lesion = (
        resample(t2.with_data(smooth((phantom.labels.data > 0).astype(np.float32), 0.1)), grid).data > 0.5
    )
    moved = MOVEMENT @ grid.affine

    def along(values):
        return np.where(lesion[..., None], values[1], values[0])

    tensors = np.array([(0.0009, 0.0007, 0.0007), (0.0017, 0.0003, 0.0003)])
    dwi = anatomy[..., None] * along(np.exp(-1000 * tensors @ DIRECTIONS.T**2))
    normal = np.interp(np.arange(40), [12, 16, 22], [0, 0.16, 0.016])
    # The lesion has three times the blood, and a leak that takes half off the area under its curve.
    leaky = 3 * normal - 0.1 * (np.cumsum(normal) - normal / 2)
    baseline = np.where(lesion, 1500, anatomy)[..., None]
    dsc = baseline * along(np.exp([-normal, -leaky]))
    signal = 1500 * np.exp(-leaky)
    height = 1500 - signal.min()

    def save(case, name, data, affine=moved):
        write_volume(folder / case / f"{name}.nii.gz", Image(data.astype(np.float32), affine))

    for case, frames in (("whole", dsc), ("faulty", baseline * np.ones(40))):
        phantom.write(folder / case)
        save(case, "dsc", frames)
        (folder / case / "dsc.json").write_text(json.dumps({"EchoTime": 0.04, "RepetitionTime": 1.5}))
        save(case, "dwi", dwi)
        np.savetxt(folder / case / "dwi.bval", [[0] + [1000] * 6])
        np.savetxt(folder / case / "dwi.bvec", DIRECTIONS.T if case == "whole" else DIRECTIONS[:5].T)
    save("whole", "whole_ADC", np.where(lesion, 1800, anatomy))
    save("whole", "whole_DTI_eddy_MD", np.where(phantom.labels.data > 0, 0.0012, t2.data * 1e-6), t2.affine)
    save("faulty", "faulty_ADC", anatomy, moved + 600 * np.eye(4, k=3))
    save("faulty", "faulty_MD", np.where(np.indices(grid.shape)[2] < 8, anatomy, 0), grid.affine)
    return {"PH": height, "PSR": (signal[23:].mean() - signal.min()) / height, "rCBV": 3}


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    perfusion = write_cohort(folder / "mri")
    extract(folder / "mri", folder / "out", jobs=1)
    tables = (pd.read_csv(folder / f"out/{name}.csv", index_col="case_id") for name in ("features", "cases"))
    return *tables, perfusion


def test_planted_values_come_back_in_their_units(extracted):
    features, cases, perfusion = extracted
    assert cases.loc["whole", "status"] == "ok"
    planted = perfusion | {"FA": 0.799, "TR": 0.0023, "AD": 0.0017, "RD": 0.0003}
    for name, value in (planted | {"ADC": 1800, "MD": 0.0012}).items():
        assert features.loc["whole", f"intensity_TC_{name}_mean"] == pytest.approx(value, rel=0.01), name
    assert cases.loc["whole", "DSC_bolus_arrival_s"] == 18


def test_maps_are_aligned_to_the_tumours_outline(extracted):
    features = extracted[0].loc["whole"]
    # Left where the header puts it, a third of the oedema would fall outside the lesion.
    assert features["intensity_ED_PSR_mean"] == pytest.approx(extracted[2]["PSR"], abs=0.03)
    assert features["intensity_ED_ADC_mean"] == pytest.approx(1800, rel=0.08)


def test_faulty_scans_leave_empty_cells_with_reasons_and_the_rest_of_the_case(extracted):
    features, cases, _ = extracted
    of_maps = features.columns.str.contains("_(?:FA|MD|ADC|TR|AD|RD|rCBV|PH|PSR)_")
    assert features.loc["faulty", of_maps].isna().all()
    assert features.loc["faulty", ~of_maps].equals(features.loc["whole", ~of_maps])
    assert cases.loc["faulty", "status"] != "failed"
    for reason in (
        "bvec is 3 by 5",
        "no bolus",
        "does not overlap the head",
        "No MD features in ET, NET, ED",
    ):
        assert reason in cases.loc["faulty", "notes"]
