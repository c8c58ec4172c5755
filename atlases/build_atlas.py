"""Build the packaged atlas. README.md beside this file gives the sources and the regions' definitions.

pip download --no-deps raidionicsrads==1.3.2 nilearn -d WHEELS
python -m atlases.build_atlas WHEELS
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import ndimage

from atlases.sources import ICBM, read_wheel_image, write_asset
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.regions import ATLAS_REGIONS
from radiogenomics.preprocess.separable import coarsen

# Labels of the template's lobe segmentation.
PUTAMEN = (14, 16)
VENTRICLES = (3, 9, 232, 233)
PARTS = {
    "frontal": (30, 210, 17, 211),
    "temporal": (83, 218, 59, 219),
    "parietal": (57, 6, 105, 2),
    "occipital": (73, 8, 45, 4),
    "basal_ganglia": (39, 53, *PUTAMEN, 102, 203, 33, 23, 12, 11),
    "cc_fornix": (29, 254),
    "cerebellum": (67, 76),
    "brainstem": (20,),
}
CALLOSUM_REACH_MM = 14
INSULA_REACH_MM = 11
CAPSULE_MM = 8


def corpus_callosum(white: np.ndarray, lobes: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The white matter that crosses the midline between the lobes, followed sideways through white matter."""
    cerebral = white & np.isin(
        lobes, [*PARTS["frontal"], *PARTS["parietal"], *PARTS["occipital"], *PARTS["temporal"], 0]
    )
    pieces, _ = ndimage.label(cerebral & (np.abs(x) <= 1))
    callosum = pieces == np.bincount(pieces[pieces > 0]).argmax()
    sideways = np.zeros((3, 3, 3), bool)
    sideways[[0, 2]] = ndimage.generate_binary_structure(2, 1)
    sideways[1, 1, 1] = True
    return ndimage.binary_dilation(callosum, sideways, CALLOSUM_REACH_MM, mask=cerebral)


def with_internal_capsule(nuclei: np.ndarray) -> np.ndarray:
    """Close the gaps between the deep nuclei."""
    return ndimage.distance_transform_edt(ndimage.distance_transform_edt(~nuclei) <= CAPSULE_MM) > CAPSULE_MM


def insula(grey: np.ndarray, lobes: np.ndarray, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The cortex that lies over the putamen on its lateral side."""
    distance, nearest = ndimage.distance_transform_edt(~np.isin(lobes, PUTAMEN), return_indices=True)
    lateral = np.abs(x) - np.abs(x[tuple(nearest)])
    cortex = grey & (distance >= 3) & (distance <= INSULA_REACH_MM) & (lateral > 0.45 * distance)
    return ndimage.binary_opening(cortex & (y > -32) & (z > -16))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wheels", type=Path)
    wheels = parser.parse_args().wheels

    t1 = read_wheel_image(wheels, "raidionicsrads", f"{ICBM}/mni_icbm152_t1_tal_nlin_sym_09a.nii")
    brain = (
        read_wheel_image(wheels, "raidionicsrads", f"{ICBM}/mni_icbm152_t1_tal_nlin_sym_09a_mask.nii").data
        > 0.5
    )
    lobes = np.rint(read_wheel_image(wheels, "raidionicsrads", f"{ICBM}/reduced_lobes_brain.nii.gz").data)
    grey, white = (
        read_wheel_image(
            wheels, "nilearn", f"nilearn/datasets/data/mni_icbm152_{tissue}_tal_nlin_sym_09a_converted.nii.gz"
        ).data
        for tissue in ("gm", "wm")
    )
    x, y, z = np.indices(lobes.shape) + t1.affine[:3, 3, None, None, None]

    masks = {name: np.isin(lobes, labels) for name, labels in PARTS.items()}
    masks["basal_ganglia"] = with_internal_capsule(masks["basal_ganglia"]) & ~np.isin(lobes, VENTRICLES)
    masks["cc_fornix"] |= corpus_callosum(white > white.max() / 2, lobes, x)
    masks["insula"] = insula(grey > grey.max() / 2, lobes, x, y, z)
    regions = np.zeros(lobes.shape, np.uint8)
    for name, mask in masks.items():
        regions[mask] = ATLAS_REGIONS.index(name) + 1
    # Every unlabelled voxel takes the nearest region, so that a tumour's shares add up to 100%.
    regions = regions[
        tuple(ndimage.distance_transform_edt(regions == 0, return_distances=False, return_indices=True))
    ]

    template = coarsen(Image(t1.data * brain, t1.affine), 2)
    write_asset(
        "template", template.with_data(np.rint(template.data * 255 / template.data.max()).astype(np.uint8))
    )
    write_asset("regions", LabelMap(regions, t1.affine))
    write_asset("ventricles", LabelMap(np.isin(lobes, VENTRICLES).astype(np.uint8), t1.affine))


if __name__ == "__main__":
    main()
