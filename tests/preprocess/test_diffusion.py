import nibabel as nib
import numpy as np
import pytest

from radiogenomics import InputError
from radiogenomics.preprocess.diffusion import parse_gradients, tensor_maps

pytest.importorskip("dipy")

DIRECTIONS = (
    np.array([(0, 0, 0), (1, 1, 0), (1, -1, 0), (1, 0, 1), (1, 0, -1), (0, 1, 1), (0, 1, -1)]) / 2**0.5
)
BVAL = "0" + " 1000" * 6


def text(rows):
    return "\n".join(" ".join(map(str, row)) for row in rows)


@pytest.mark.parametrize("stem", ["toshiba_ortho/dwi", "dipy_small_64D/small_64D"])
def test_real_scans_match_dipys_own_fit(data, stem):
    from dipy.core.gradients import gradient_table
    from dipy.io import read_bvals_bvecs
    from dipy.reconst.dti import TensorModel

    stem = data / "mri/dwi" / stem
    series = nib.load(next(stem.parent.glob("*.nii*"))).get_fdata(dtype=np.float32)
    signals = series[series[..., 0] > 0.2 * series[..., 0].mean()]
    signals = signals[:: 1 + len(signals) // 5000]
    bval, bvec = stem.with_suffix(".bval"), stem.with_suffix(".bvec")
    found = tensor_maps(signals, parse_gradients(bval.read_text(), bvec.read_text(), series.shape[3]))
    b, directions = read_bvals_bvecs(str(bval), str(bvec))
    fit = TensorModel(gradient_table(b, bvecs=np.nan_to_num(directions))).fit(signals.astype(float))
    usable = (signals > 0).all(axis=1)
    assert usable.mean() > 0.9
    for name, expected in {"FA": fit.fa, "TR": fit.trace, "AD": fit.ad, "RD": fit.rd}.items():
        np.testing.assert_allclose(found[name][usable], expected[usable], rtol=1e-6, atol=1e-9)
        assert np.isfinite(found[name]).all()


def test_a_planted_tensor_comes_back_and_a_trace_image_is_ignored():
    signals = np.append(900 * np.exp(-1000 * DIRECTIONS**2 @ [0.0017, 0.0003, 0.0003]), 400)
    gradients = parse_gradients(BVAL + " 1000\r\n", text([*DIRECTIONS, (0, 0, 0)]), 8)
    found = {name: values[0] for name, values in tensor_maps(signals[None], gradients).items()}
    assert found == pytest.approx({"FA": 0.7990222, "TR": 0.0023, "AD": 0.0017, "RD": 0.0003})
    with pytest.raises(InputError, match="no brighter"):
        tensor_maps(np.roll(signals, -1)[None], gradients)


@pytest.mark.parametrize(
    ("bval", "bvec", "message"),
    [
        (BVAL + " 1000", text(DIRECTIONS.T), "8 values, but the scan has 7 volumes"),
        (BVAL, text(DIRECTIONS[:6].T), "3 by 6, but the scan has 7"),
        (BVAL, text(DIRECTIONS * 2), "unit length"),
        (BVAL, text(DIRECTIONS * np.nan), "unit length"),
        (BVAL, text(DIRECTIONS[[0, 1, 1, 2, 2, 3, 3]]), "six independent"),
        ("1000 " * 7, text(DIRECTIONS), "no unweighted"),
        (BVAL, "x y z", "not a table of numbers"),
        ("", "", "0 values"),
    ],
)
def test_gradients_that_do_not_fit_are_refused(bval, bvec, message):
    with pytest.raises(InputError, match=message):
        parse_gradients(bval, bvec, 7)
