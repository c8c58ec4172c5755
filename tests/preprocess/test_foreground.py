import numpy as np
import pytest

from radiogenomics.core.errors import InputError
from radiogenomics.preprocess.foreground import clean, may_be_stripped
from radiogenomics.study.phantoms import make_phantom


@pytest.mark.parametrize("sequence", ["T1", "T2", "FLAIR"])
def test_a_brain_is_told_from_a_head_even_from_a_slab_with_blanked_air(sequence):
    brain, head = (make_phantom(0, spacing=3, skull=skull).images[sequence] for skull in (False, True))
    slab = head.with_data(head.data * (head.data > 30)).crop(np.s_[:, :, 25:45])
    assert may_be_stripped(clean(brain, ""))
    assert not may_be_stripped(clean(head, ""))
    assert not may_be_stripped(clean(slab, ""))


@pytest.mark.parametrize("background", [0, -4.5, np.nan])
def test_a_standardised_image_keeps_its_whole_brain(background):
    image = make_phantom(0, spacing=4).images["T1"]
    brain = image.data > 0
    scores = (image.data - image.data[brain].mean() + 0.01) / image.data[brain].std()
    cleaned = clean(image.with_data(np.where(brain, scores, background).astype(np.float32)), "").data
    assert cleaned.min() == 0
    assert np.corrcoef(cleaned[cleaned > 0], image.data[brain])[0, 1] > 0.999


def test_a_blank_scan_is_refused_by_name():
    image = make_phantom(0, spacing=6).images["T1"]
    with pytest.raises(InputError, match=r"t1\.nii is blank"):
        clean(image.with_data(image.data * 0), "t1.nii")
