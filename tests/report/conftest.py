import nibabel as nib
import numpy as np
import pytest
from nibabel.orientations import axcodes2ornt

from radiogenomics import Settings, extract
from radiogenomics.core.image import LabelMap
from radiogenomics.core.prediction import Driver, Prediction
from radiogenomics.io.images.volumes import write_volume
from radiogenomics.study.phantoms import make_phantom


@pytest.fixture(scope="session")
def hostile():
    """A case id that a folder may have, and that would run if it were not escaped."""
    return "<script>alert(1)<!-- call --> \"&'#%20"


@pytest.fixture(scope="session")
def cohort(tmp_path_factory, hostile):
    """An extract folder: one left tumour stored in three ways, a right one, and some awkward cases."""
    folder = tmp_path_factory.mktemp("pages")
    mri, left = folder / "mri", make_phantom(1, spacing=3, side=-1)
    for path in left.write(mri / "RAS").iterdir():
        for axes in ("LPS", "PIR"):
            (mri / axes).mkdir(exist_ok=True)
            nib.load(path).as_reoriented(
                nib.orientations.ornt_transform(axcodes2ornt("RAS"), axcodes2ornt(axes))
            ).to_filename(mri / axes / path.name)
    right = make_phantom(2, "Classical", spacing=3, side=1)
    right.write(mri / hostile)
    (mri / hostile / "t2.nii.gz").unlink()
    for name, labels in {
        "binary": right.labels.with_data(right.labels.mask().view(np.uint8)),
        "empty": right.labels.with_data(0 * right.labels.data),
        "astray": LabelMap(right.labels.data, right.labels.affine + 500 * np.eye(4, k=3)),
    }.items():
        write_volume(right.write(mri / name) / "seg.nii.gz", labels)

    # Twelve slabs of 10 mm from left to right.
    slabs = np.arange(1, 13, dtype=np.uint8).repeat(5)[:, None, None] * np.ones((1, 40, 25), np.uint8)
    write_volume(
        folder / "slab.nii.gz", LabelMap(slabs, nib.affines.from_matvec(2 * np.eye(3), [-59, -60, -5]))
    )
    chosen = {"preprocess": {"spacing_mm": 3}, "features": {"atlases": [str(folder / "slab.nii.gz")]}}
    return extract(mri, folder / "out", config=Settings.model_validate(chosen), jobs=1).folder


@pytest.fixture(scope="session")
def call():
    probabilities = {"Classical": 0.07, "Mesenchymal": 0.62, "Neural": 0.01, "<b>Proneural": 0.3}
    training = {name: tuple(n + np.arange(5.0)) for n, name in enumerate(probabilities)} | {
        "Neural": (np.nan,) * 5
    }
    drivers = tuple(
        Driver(f"glcm_ET_T1Gd_measure{n}", [1.75, np.nan][n % 2], 0.5 - n / 5, training) for n in range(8)
    )
    return Prediction(
        "RAS", "subtype", True, "", 0.9, "Mesenchymal", False, probabilities, probabilities,
        prediction_set=("Mesenchymal", "<b>Proneural"),
        notes=("Two classes cannot be ruled out.",),
        drivers=drivers,
    )  # fmt: skip
