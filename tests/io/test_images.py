import gzip
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import SimpleITK
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from radiogenomics import InputError
from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.image import Image, Volume
from radiogenomics.io.images.geometry import fill_gaps, orthogonalise, skew
from radiogenomics.io.images.masks import read_mask
from radiogenomics.io.images.volumes import file_scan, read_grid, read_image, read_series, write_volume
from radiogenomics.io.sources.collections import scheme_of

VOXELS = np.arange(6 * 7 * 8, dtype=np.int16).reshape(6, 7, 8)
AFFINE = np.array([[0, -2.0, 0, 30], [1.5, 0, 0, -20], [0, 0, 3, 10], [0, 0, 0, 1]])


def saved(tmp_path, image, name="scan.nii.gz"):
    nib.save(nib.Nifti1Image(image, AFFINE) if isinstance(image, np.ndarray) else image, tmp_path / name)
    return file_scan(tmp_path / name)


def posed(angles, spacing, flip):
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_rotvec(angles).as_matrix() * spacing * [-1 if flip else 1, 1, 1]
    affine[:3, 3] = (40, -60, 25)
    return affine


def triples(low, high):
    return st.tuples(*[st.floats(low, high)] * 3)


affines = st.builds(posed, triples(-3, 3), triples(0.5, 3), st.booleans())


@given(
    affines,
    st.sampled_from(["u1", "<i2", ">i2", "<u2", ">f4", "<f8", "<i4"]),
    st.sampled_from([nib.Nifti1Image, nib.Nifti2Image]),
    st.sampled_from(["scan.nii", "scan.nii.gz"]),
)
def test_any_nifti_reads_as_nibabel_reads_it(tmp_path_factory, affine, dtype, kind, name):
    header = kind.header_class(endianness=">" if ">" in dtype else "<")
    header.set_data_dtype(dtype)
    nifti = kind(VOXELS * 0.37 - 5, affine, header)  # integer types get a scl_slope
    nifti.set_qform(affine, code=1)
    scan, quality = saved(tmp_path_factory.mktemp("image"), nifti, name), Quality()
    ours, theirs = read_image(scan, quality), nib.load(scan.paths[0])
    np.testing.assert_allclose(ours.data, theirs.get_fdata(), atol=1e-4)
    np.testing.assert_allclose(ours.affine, theirs.affine)
    assert read_grid(scan, quality).matches(ours.grid)
    assert quality == Quality()


@given(st.integers(0, 351), st.binary(min_size=1, max_size=4))
def test_a_damaged_header_gives_an_image_or_a_message(tmp_path_factory, place, damage):
    content = bytearray(nib.Nifti1Image(VOXELS, AFFINE).to_bytes())
    content[place : place + len(damage)] = damage
    path = tmp_path_factory.mktemp("image") / "scan.nii"
    path.write_bytes(content)
    try:
        assert np.isfinite(read_image(file_scan(path), Quality()).affine).all()
    except InputError as error:
        assert "scan.nii" in str(error)


@pytest.mark.parametrize("name", ["scan.nrrd", "scan.mha"])
def test_nrrd_and_metaimage_land_in_the_same_place_as_nifti(tmp_path, name):
    SimpleITK.WriteImage(SimpleITK.ReadImage(saved(tmp_path, VOXELS).paths[0]), tmp_path / name, True)
    image = read_image(file_scan(tmp_path / name), Quality())
    np.testing.assert_array_equal(image.data, VOXELS)
    np.testing.assert_allclose(image.affine, AFFINE, atol=1e-5)


@given(affines, st.floats(1e-4, 4e-3))
def test_axes_slightly_askew_are_repaired_without_touching_a_voxel(affine, error):
    affine[:3, 0] += error * affine[:3, 1] * np.linalg.norm(affine[:3, 0]) / np.linalg.norm(affine[:3, 1])
    given_volume, quality = Volume(VOXELS, affine), Quality()
    repaired = orthogonalise(given_volume, "scan", quality, labels=False)
    assert repaired.data is VOXELS and skew(repaired.affine) < 1e-9
    assert np.abs(repaired.grid.corners - given_volume.grid.corners).max() < 0.05
    assert "repaired" in quality.notes[0]


@given(affines, st.floats(0.1, 0.4))
def test_a_sheared_volume_is_resampled_and_everything_stays_in_place(affine, shear):
    affine[:3, 2] += shear * affine[:3, 1] * np.linalg.norm(affine[:3, 2]) / np.linalg.norm(affine[:3, 1])
    block = np.zeros((12, 14, 10), np.uint8)
    block[3:8, 4:9, 2:7] = 4
    sheared, quality = Volume(block, affine), Quality()
    straight = orthogonalise(sheared, "scan", quality, labels=False)
    centres = [
        volume.grid.to_world(np.average(np.argwhere(volume.data), 0, volume.data[volume.data > 0]))
        for volume in (sheared, straight)
    ]
    np.testing.assert_allclose(*centres, atol=1e-3)
    assert skew(straight.affine) < 1e-9 and "resampled" in quality.notes[0]
    labels = orthogonalise(sheared, "scan", quality, labels=True)
    assert set(np.unique(labels.data)) == {0, 4}
    assert np.count_nonzero(labels.data) * labels.grid.voxel_ml == pytest.approx(125 * sheared.grid.voxel_ml)


@given(st.sets(st.integers(1, 18), max_size=4))
def test_filling_gaps_restores_a_ramp(missing):
    ramp = np.broadcast_to(np.arange(20, dtype=np.float32), (2, 2, 20))
    kept = [index for index in range(20) if index not in missing]
    np.testing.assert_allclose(fill_gaps(ramp[:, :, kept], np.array(kept) * 2.5), ramp, atol=1e-5)


def test_the_sform_wins_over_a_qform_that_disagrees_and_raises_a_doubt(tmp_path):
    nifti, quality = nib.Nifti1Image(VOXELS, AFFINE), Quality()
    nifti.header.set_qform(np.diag([-1, 1, 1, 1]) @ AFFINE, code=1)
    np.testing.assert_array_equal(read_image(saved(tmp_path, nifti), quality).affine, AFFINE)
    assert "the sform was used" in quality.doubts[0]


def test_a_shear_that_the_qform_cannot_hold_is_no_disagreement(tmp_path):
    affine, quality = AFFINE.copy(), Quality()
    affine[0, 2] = 1
    write_volume(tmp_path / "scan.nii.gz", Image(VOXELS, affine))
    read_image(file_scan(tmp_path / "scan.nii.gz"), quality)
    assert not quality.doubts and "sheared" in quality.notes[0]


def test_an_image_without_orientation_raises_a_doubt(tmp_path):
    read_image(saved(tmp_path, nib.Nifti1Image(VOXELS, None)), quality := Quality())
    assert "left and right may be swapped" in quality.doubts[0]


def test_a_fourth_axis_is_dropped_named_or_refused(tmp_path):
    assert read_image(saved(tmp_path, VOXELS[..., None]), Quality()).data.shape == VOXELS.shape
    stacked = saved(tmp_path, np.stack([VOXELS, -VOXELS], axis=3))
    with pytest.raises(InputError, match=r"scan\.nii\.gz has the shape 6 x 7 x 8 x 2"):
        read_image(stacked, Quality())
    np.testing.assert_array_equal(read_image(Scan(stacked.paths, "scan", channel=1), Quality()).data, -VOXELS)


def test_a_series_comes_with_its_sidecars(tmp_path):
    nifti = nib.Nifti1Image(np.stack([VOXELS] * 2, axis=3), AFFINE)
    nifti.header.set_zooms((1.5, 2, 3, 1500))
    nifti.header.set_xyzt_units("mm", "msec")
    extras = {tmp_path / "scan.bval": "0 1000", tmp_path / "scan.json": '{"EchoTime": 0.03}'}
    for path, text in extras.items():
        path.write_text(text)
    series = read_series(Scan((*saved(tmp_path, nifti).paths, *extras), "scan"), Quality())
    assert (series.sidecar, series.bval) == ({"RepetitionTime": 1.5, "EchoTime": 0.03}, "0 1000")


@pytest.mark.parametrize("reader", [read_image, read_grid])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-40], "truncated"),
        (lambda content: gzip.decompress(content)[:-40], "truncated"),
        (lambda content: b"", "empty"),
        (lambda content: b"<html>Not found</html>", "not a NIfTI"),
    ],
)
def test_a_broken_file_is_refused_by_name(tmp_path, reader, damage, cause):
    scan = saved(tmp_path, VOXELS)
    scan.paths[0].write_bytes(damage(scan.paths[0].read_bytes()))
    with pytest.raises(InputError, match=f"^scan.nii.gz .*{cause}"):
        reader(scan, Quality())


def test_a_flipped_bit_is_caught_by_the_checksum(tmp_path):
    content = bytearray(gzip.compress(nib.Nifti1Image(VOXELS, AFFINE).to_bytes(), compresslevel=0))
    content[-100] ^= 1
    (tmp_path / "scan.nii.gz").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_image(file_scan(tmp_path / "scan.nii.gz"), Quality())


@pytest.mark.parametrize(
    ("shape", "limit"), [((2000, 2000, 2000), "voxels"), ((256, 256, 256, 99), "in memory")]
)
def test_an_oversized_image_is_refused_by_its_header(tmp_path, shape, limit):
    header = nib.Nifti1Header()
    header.set_data_shape(shape)
    (tmp_path / "scan.nii").write_bytes(header.binaryblock)
    with pytest.raises(InputError, match=f"too large.*{limit}"):
        read_image(file_scan(tmp_path / "scan.nii"), Quality(), series=True)


def test_a_written_header_carries_nothing_over(tmp_path):
    nifti = nib.Nifti1Image(VOXELS, AFFINE)
    nifti.header["descrip"] = nifti.header["aux_file"] = b"Planted"
    nifti.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"Planted"))
    write_volume(tmp_path / "out.nii.gz", read_image(saved(tmp_path, nifti), Quality()))
    assert b"Planted" not in gzip.decompress((tmp_path / "out.nii.gz").read_bytes())


def mask_of(tmp_path, values, scheme=None):
    voxels = np.zeros((20, 2, 2), np.float32)
    voxels[: len(values), 0, 0] = values
    mask = read_mask(saved(tmp_path, voxels, "seg.nii.gz"), scheme, Quality())
    return mask.labels.data[: len(values), 0, 0].tolist(), mask.known_regions


@pytest.mark.parametrize(
    ("values", "scheme", "labels"),
    [
        ([1, 2, 4], None, [1, 2, 4]),
        ([1, 2], None, [1, 2]),
        ([2], None, [2]),
        ([0.9999, 2.0001, 4, np.nan], None, [1, 2, 4, 0]),
        ([1, 2, 3], "BraTS-2023", [1, 2, 4]),
        ([1, 2, 4], "brats2023", [1, 2, 4]),
        ([1, 2, 3], "decathlon", [2, 1, 4]),
        ([1, 2, 3, 4], "brats2015", [1, 2, 1, 4]),
        ([1, 2, 3, 4], "brats2024", [1, 2, 4, 0]),
        ([1, 2, 3, 4], "BraTS-PED", [4, 1, 1, 2]),
        ([10, 20, 30, 40], "10=ET, 20=ED, 30=none, 40=NET", [4, 2, 0, 1]),
    ],
)
def test_label_schemes_are_read_into_ours(tmp_path, values, scheme, labels):
    assert mask_of(tmp_path, values, scheme) == (labels, ("ET", "NET", "ED", "TC", "WT"))


@pytest.mark.parametrize(
    ("scheme", "read"),
    [("HD-GLIO", ([2, 4], ("ET", "ED", "WT"))), ("1=TC,2=ED", ([1, 2], ("ED", "TC", "WT")))],
)
def test_a_region_that_a_scheme_cannot_mark_is_undefined(tmp_path, scheme, read):
    assert mask_of(tmp_path, [1, 2], scheme) == read


def test_values_that_are_slightly_off_can_be_read_by_another_scheme(tmp_path):
    voxels = np.array([0.004, 0.999, 1.001, 2.003], np.float32).reshape(4, 1, 1).repeat(2, axis=2)
    mask = read_mask(saved(tmp_path, voxels, "seg.nii.gz"), None, Quality())
    assert (mask.values, mask.read_as("hdglio").labels.data[:, 0, 0].tolist()) == ((1, 2), [0, 2, 2, 4])


@pytest.mark.parametrize(("name", "scheme"), [("PED-00001-000", "bratsped"), ("GLI-00001-000", "brats2023")])
def test_brats_names_its_scheme(name, scheme):
    assert scheme_of(Path(f"BraTS-{name}-seg.nii.gz")) == scheme


@pytest.mark.parametrize("scheme", [None, "brats2023"])
@pytest.mark.parametrize("value", [1, 255, 0.0039])
def test_a_binary_mask_knows_the_whole_tumour_only(tmp_path, value, scheme):
    assert mask_of(tmp_path, [value, value], scheme) == ([2, 2], ("WT",))


@pytest.mark.parametrize(
    ("values", "scheme", "cause"),
    [
        ([1, 2, 3], "brats", "holds the values 1, 2, 3"),
        ([0.25, 0.5, 1], None, "holds the values 0.25, 0.5, 1"),
        (range(100, 120), None, r"is no mask: it holds 20 values besides 0 \(100, 101"),
    ],
)
def test_a_mask_that_cannot_be_understood_is_refused_with_its_values(tmp_path, values, scheme, cause):
    with pytest.raises(InputError, match=f"seg.nii.gz .*{cause}"):
        mask_of(tmp_path, list(values), scheme)


def test_slicers_segments_are_read_by_their_names(tmp_path):
    image = SimpleITK.GetImageFromArray(np.arange(4, dtype=np.uint8).reshape(1, 1, 4).repeat(2, axis=0))
    for index, name in enumerate(["Enhancing tumor", "Necrosis", "Peritumoral edema"]):
        image.SetMetaData(f"Segment{index}_Name", name)
        image.SetMetaData(f"Segment{index}_LabelValue", str(index + 1))
    SimpleITK.WriteImage(image, tmp_path / "tumour.seg.nrrd")
    mask = read_mask(file_scan(tmp_path / "tumour.seg.nrrd"), None, Quality())
    assert mask.labels.data[:, 0, 0].tolist() == [0, 4, 1, 2]
