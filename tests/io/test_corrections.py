import gzip
import os

import nibabel as nib
import numpy as np
import SimpleITK

from radiogenomics.core.image import LabelMap
from radiogenomics.io.images.volumes import encode_nifti
from radiogenomics.io.results.corrections import keep_corrections, masks_of_case, write_segmentation
from radiogenomics.io.results.ledger import Ledger


def mask(label):
    return encode_nifti(LabelMap(np.full((3, 3, 3), label, np.uint8), np.eye(4)))


def label_in(path):
    return int(nib.load(path).get_fdata().max())


def test_our_own_mask_opens_anywhere_and_is_no_correction(tmp_path):
    path = tmp_path / "cases/P01/segmentation.nii.gz"
    write_segmentation(path, mask(2))
    assert gzip.decompress(path.read_bytes()) == gzip.decompress(mask(2))
    assert SimpleITK.ReadImage(path).GetPixel(0, 0, 0) == 2
    assert masks_of_case(Ledger(tmp_path), "P01").newest is None


def test_no_edit_is_ever_lost_and_the_latest_counts(tmp_path):
    path = tmp_path / "cases/P01/segmentation.nii.gz"
    for time, label in enumerate((11, 12, 13)):
        write_segmentation(path, mask(1))
        SimpleITK.WriteImage(SimpleITK.ReadImage(path) * label, path)
        os.utime(path, (time, time))
        keep_corrections(Ledger(tmp_path), "P01")
    assert label_in(masks_of_case(Ledger(tmp_path), "P01").newest.path) == 13
    assert sorted(map(label_in, path.parent.iterdir())) == [11, 12, 13]
