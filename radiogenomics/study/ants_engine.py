"""N4 and both registrations by antspyx with its own defaults, for studies that must match earlier results.

ANTs keeps its transforms in files, which is why this engine is not among the science.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from radiogenomics.core.errors import import_extra
from radiogenomics.core.image import Image
from radiogenomics.io.images.stored import LPS_TO_RAS
from radiogenomics.preprocess.atlas_warp import AtlasProblem, AtlasWarp
from radiogenomics.preprocess.bias import BiasCorrection
from radiogenomics.preprocess.coregister import Alignment, sharpness
from radiogenomics.preprocess.foreground import tissue_threshold

SEED = 1


def correct_bias(image: Image, normal: np.ndarray | None = None) -> BiasCorrection:
    """`ants.n4_bias_field_correction`. It is flexible from the start, so there is no second pass."""
    if normal is not None:
        return BiasCorrection(image, 1.0)
    corrected = _ants().n4_bias_field_correction(_to_ants(image)).numpy() * (image.data > 0)
    tissue = image.data > tissue_threshold(image.data)
    low, high = np.percentile(image.data[tissue] / corrected[tissue], [5, 95])
    return BiasCorrection(image.with_data(corrected), float(high / low))


def coregister(fixed: Image, moving: Image, rigid: bool) -> Alignment:
    """`ants.registration`, Rigid and then Affine, which from a cold start fails on thick T2 and FLAIR."""
    with tempfile.TemporaryDirectory() as folder:
        found = _register(fixed, moving, "Rigid", folder)
        if not rigid:
            found = _register(fixed, moving, "Affine", folder, initial_transform=found["fwdtransforms"])
        matrix = _read_matrix(found["fwdtransforms"][-1])
    return Alignment(matrix, sharpness(fixed, moving, matrix))


def register_to_atlas(problem: AtlasProblem) -> AtlasWarp:
    """`ants.registration` by SyN at 2 mm, with the tumour masked out."""
    fixed, normal = problem.fixed, problem.normal
    mask = _to_ants(fixed.with_data(problem.weight.data > 0.5))
    with tempfile.TemporaryDirectory() as folder:
        found = _register(fixed, problem.template, "SyN", folder, mask=mask)
        field_file, matrix_file = found["fwdtransforms"]
        field, matrix = _ants().image_read(field_file).numpy(), _read_matrix(matrix_file)
    displacement = np.ascontiguousarray(np.moveaxis(field @ LPS_TO_RAS[:3, :3], -1, 0), np.float32)
    correlation = np.corrcoef(found["warpedmovout"].numpy()[normal], fixed.data[normal])[0, 1]
    return AtlasWarp(matrix, displacement, fixed.grid, float(correlation))


def _ants() -> Any:
    return import_extra("ants", "ants")


def _to_ants(image: Image) -> Any:
    affine, spacing = LPS_TO_RAS @ image.affine, image.grid.spacing
    return _ants().from_numpy(
        image.data.astype(np.float32), affine[:3, 3].tolist(), spacing.tolist(), affine[:3, :3] / spacing
    )


def _register(fixed: Image, moving: Image, kind: str, folder: str, **options: Any) -> Any:
    images, prefix = (_to_ants(fixed), _to_ants(moving)), str(Path(folder, kind))
    return _ants().registration(*images, kind, outprefix=prefix, random_seed=SEED, **options)


def _read_matrix(path: str) -> np.ndarray:
    """From the fixed image's RAS world to the moving one's. ITK turns about a centre, in LPS."""
    transform, matrix = _ants().read_transform(path), np.eye(4)
    turn, centre = transform.parameters[:9].reshape(3, 3), transform.fixed_parameters
    matrix[:3, :3], matrix[:3, 3] = turn, transform.parameters[9:] + centre - turn @ centre
    return LPS_TO_RAS @ matrix @ LPS_TO_RAS
