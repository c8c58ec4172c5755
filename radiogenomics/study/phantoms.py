"""Generated patients: the template brain, reshaped, with a tumour whose look depends on its subtype."""

from dataclasses import dataclass
from pathlib import Path

import nibabel as nib
import numpy as np

from radiogenomics.core.image import Grid, Image, LabelMap
from radiogenomics.core.regions import ED, ET, NET
from radiogenomics.io.atlases.packaged import load_atlas
from radiogenomics.io.images.volumes import to_nifti, write_volume
from radiogenomics.preprocess.linear import motion
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.separable import smooth


@dataclass(frozen=True)
class Look:
    core_mm: float = 17
    oedema_mm: float = 9
    enhancement: float = 1.9
    oedema_flair: float = 1.55
    places: tuple[tuple[int, int, int], ...] = ((30, 25, 20), (42, -25, -2), (30, -52, 32))


# The differences that Rathore et al. describe, made large enough for a small cohort to show them.
LOOKS = {
    "Classical": Look(oedema_mm=4),
    "Mesenchymal": Look(core_mm=23, oedema_mm=13),
    "Neural": Look(oedema_flair=2.0),
    "Proneural": Look(enhancement=1.35, places=((30, 25, 20),)),
}
# The template's grey levels of fluid, grey matter and white matter, and each sequence's for those tissues.
TEMPLATE_LEVELS = (75, 170, 230)
TISSUE_LEVELS = {
    "T1": (0.35, 0.9, 1.2),
    "T1Gd": (0.35, 0.92, 1.15),
    "T2": (2.4, 1.1, 0.75),
    "FLAIR": (0.3, 1.1, 0.9),
}
FILE_NAMES = {"T1": "t1", "T1Gd": "t1ce", "T2": "t2", "FLAIR": "flair"}


@dataclass(frozen=True)
class Phantom:
    images: dict[str, Image]
    labels: LabelMap

    def write(self, folder: Path, *, mask: bool = True) -> Path:
        for name, image in self.images.items():
            write_volume(folder / f"{FILE_NAMES[name]}.nii.gz", image.with_data(image.data.astype(np.int16)))
        if mask:
            write_volume(folder / "seg.nii.gz", self.labels)
        return folder


def make_phantom(
    seed: int,
    subtype: str | None = "Mesenchymal",
    *,
    spacing: float = 2,
    side: int | None = None,
    skull: bool = False,
) -> Phantom:
    """One patient, in RAS axes. `side` is -1 for left and 1 for right. With no subtype there is no tumour."""
    rng = np.random.default_rng(seed)
    template = load_atlas().template
    grid = template.grid.with_spacing(spacing)
    pose = motion(
        rng.normal(0, [2] * 3 + [0.04] * 3 + [0.02] * 6) + 0.075 * np.eye(12)[6], np.array([0, -18, 10])
    )
    filled = resample(template.with_data(template.data > 0), grid, pose).data
    anatomy = resample(template, grid, pose).data
    brain = smooth(filled, 2 / spacing) > 0.8
    volumes = {name: np.interp(anatomy, TEMPLATE_LEVELS, levels) for name, levels in TISSUE_LEVELS.items()}

    labels = np.zeros(grid.shape, np.uint8)
    if subtype is not None:
        look = LOOKS[subtype]
        labels = _tumour(rng, grid, look, side or int(rng.choice([-1, 1]))) * brain
        levels = {
            ED: (0.85, 0.85, 1.7, look.oedema_flair),
            NET: (0.6, 0.6, 2.1, 1.3),
            ET: (0.85, look.enhancement, 1.4, 1.45),
        }
        for label, brightness in levels.items():
            share = smooth((labels == label).astype(np.float32), 0.9 / spacing)
            for volume, level in zip(volumes.values(), brightness, strict=True):
                volume += share * (level * rng.normal(1, 0.04) * (1 + 0.05 * _blobs(rng, grid, 3)) - volume)

    scalp = smooth(brain.astype(np.float32), 7 / spacing) if skull else np.zeros(grid.shape)
    outside = np.interp(scalp, [0.02, 0.04, 0.12, 0.18, 0.4, 0.5], [0, 1.6, 1.6, 0.12, 0.12, 0.4])
    images = {}
    for name, volume in volumes.items():
        scan = np.where(brain, volume, outside) * (1 + 0.04 * _blobs(rng, grid, 40)) + rng.normal(
            0, 0.025, grid.shape
        )
        scan = np.ceil(np.abs(scan) * rng.uniform(300, 900)) * (brain | skull)
        images[name] = Image(scan.astype(np.float32), grid.affine)
    return Phantom(images, LabelMap(labels, grid.affine))


def example_patient(seed: int = 0) -> tuple[dict[str, nib.Nifti1Image], nib.Nifti1Image]:
    """A generated head with a tumour, in voxels of 3 mm, for trying the other functions on.

    Parameters
    ----------
    seed : int
        Each gives another patient.

    Returns
    -------
    scans : dict of nibabel images
        Under "T1", "T1Gd", "T2" and "FLAIR".
    labels : nibabel image
        The tumour that was planted.

    Examples
    --------
    >>> scans, labels = rg.example_patient()
    >>> list(scans)
    ['T1', 'T1Gd', 'T2', 'FLAIR']
    """
    phantom = make_phantom(seed, spacing=3, skull=True)
    return {name: to_nifti(image) for name, image in phantom.images.items()}, to_nifti(phantom.labels)


def _tumour(rng: np.random.Generator, grid: Grid, look: Look, side: int) -> np.ndarray:
    """A necrotic centre in an enhancing rim in oedema, all with lumpy outlines."""
    centre = rng.choice(look.places) * [side, 1, 1] + rng.normal(0, 3, 3)
    offsets = grid.to_world(np.moveaxis(np.indices(grid.shape), 0, -1)) - centre
    distance = np.linalg.norm(offsets * rng.uniform(0.9, 1.1, 3), axis=-1) + 1.5 * _blobs(rng, grid, 5)
    core, oedema = look.core_mm * rng.normal(1, 0.06), look.oedema_mm * rng.normal(1, 0.1)
    outer = distance + 0.2 * oedema * _blobs(rng, grid, 6)
    return np.select([distance < core - 6, distance < core, outer < core + oedema], [NET, ET, ED]).astype(
        np.uint8
    )


def _blobs(rng: np.random.Generator, grid: Grid, size_mm: float) -> np.ndarray:
    noise = smooth(rng.standard_normal(grid.shape, np.float32), size_mm / grid.spacing)
    return (noise - noise.mean()) / noise.std()
