"""An image as a caller gives it: a path, a nibabel image or a SimpleITK image."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nibabel as nib
import numpy as np

from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid, Image, LabelMap, Volume
from radiogenomics.io.images.stored import Stored, check_size
from radiogenomics.io.images.volumes import read_file, to_nifti, to_volume
from radiogenomics.preprocess.resample import resample, resample_labels

if TYPE_CHECKING:
    import SimpleITK

type AnyImage = "str | PathLike[str] | nib.spatialimages.SpatialImage | SimpleITK.Image"


@dataclass(frozen=True)
class Given:
    stored: Stored
    scan: Scan  # its name stands for it in messages
    is_itk: bool = False

    @classmethod
    def of(cls, image: Any, name: str, quality: Quality) -> Given:
        if isinstance(image, str | PathLike):
            scan = Scan((Path(image),), str(image))
            return cls(read_file(scan, quality), scan)
        if hasattr(image, "GetDirection"):
            from radiogenomics.io.images.itk import from_itk

            return cls(from_itk(image, name), Scan((), name), is_itk=True)
        if not isinstance(image, nib.spatialimages.SpatialImage) or image.affine is None:
            raise InputError(
                f"{name} is a {type(image).__name__} with no place in the world. Give a path, a SimpleITK "
                "image, or a nibabel image such as nibabel.Nifti1Image(array, affine)."
            )
        check_size(name, image.shape, 4)
        return cls(Stored(np.asarray(image.dataobj), image.affine.copy()), Scan((), name))

    @property
    def grid(self) -> Grid:
        return Grid((*self.stored.data.shape, 1, 1)[:3], self.stored.affine)

    def volume(self, quality: Quality, *, labels: bool = False) -> Volume:
        return to_volume(self.stored, self.scan, quality, labels=labels)

    def image(self, quality: Quality) -> Image:
        volume = self.volume(quality)
        return Image(volume.data.astype(np.float32, copy=False), volume.affine)

    def on_own_grid(self, volume: Image | LabelMap, matrix: np.ndarray | None = None) -> np.ndarray:
        """A volume's voxels on this image's grid. `matrix` takes this image's world to the volume's."""
        if isinstance(volume, LabelMap):
            return resample_labels(volume, self.grid, matrix).data
        return resample(volume, self.grid, matrix).data

    def like(self, data: np.ndarray, grid: Grid | None = None) -> Any:
        """These voxels as an image of this one's kind (nibabel's for a path), by default on its grid."""
        volume = Volume(data, (grid or self.grid).affine)
        if self.is_itk:
            from radiogenomics.io.images.itk import to_itk

            return to_itk(volume)
        return to_nifti(volume)
