import numpy as np
import pytest
import SimpleITK

from radiogenomics.preprocess.bias import correct_bias, n4
from radiogenomics.preprocess.foreground import clean, tissue_threshold
from radiogenomics.study.phantoms import make_phantom


def planted(image):
    x, y, z = (np.indices(image.data.shape).T / image.data.shape - 0.5).T
    return image.with_data((image.data * np.exp(0.4 * x - 0.8 * y**2 + 0.3 * z)).astype(np.float32))


def test_the_field_matches_itks_n4():
    image = planted(clean(make_phantom(0, spacing=5).images["T1"], "T1"))
    mask = image.data > tissue_threshold(image.data)
    n4 = SimpleITK.N4BiasFieldCorrectionImageFilter()
    n4.SetMaximumNumberOfIterations([15, 15])
    n4.SetConvergenceThreshold(0)
    theirs = SimpleITK.GetArrayFromImage(
        n4.Execute(*map(SimpleITK.GetImageFromArray, (image.data, mask.view(np.uint8))))
    )
    ours = correct_bias(image, iterations=15).image.data
    assert np.log(theirs[mask] / image.data[mask]).std() > 0.05
    assert np.log(ours[mask] / theirs[mask]).std() < 0.003


@pytest.mark.parametrize("sequence", ["T1", "FLAIR"])
def test_a_planted_field_goes_and_a_large_tumour_stays(sequence):
    phantom = make_phantom(1, spacing=3)
    image, tumour = phantom.images[sequence], phantom.labels.mask()
    normal = (image.data > 0) & ~tumour
    biased = planted(image)
    corrected, reference = (n4(n4(each).image, normal).image.data for each in (biased, image))
    assert (
        np.log(corrected[normal] / reference[normal]).std()
        < 0.15 * np.log(biased.data[normal] / image.data[normal]).std()
    )
    contrast = [volume[tumour].mean() / volume[normal].mean() for volume in (corrected, image.data)]
    assert contrast[0] == pytest.approx(contrast[1], rel=0.07)
