"""Mistakes that people make with scans and masks, planted in BraTS cases."""

import numpy as np

from radiogenomics.core.image import Image, Volume
from radiogenomics.core.regions import ED, ET, NET

# What our labels become, and the scheme that then reads them rightly.
RELABELLINGS = {
    "HD-GLIO": ({ED: 1, ET: 2}, "1=ED,2=ET"),
    "HD-GLIO, necrosis as oedema": ({NET: 1, ED: 1, ET: 2}, "1=ED,2=ET"),
    "core and oedema": ({NET: 1, ED: 2, ET: 1}, "1=TC,2=ED"),
    "oedema and core": ({NET: 2, ED: 1, ET: 2}, "1=ED,2=TC"),
    "BraTS 2023": ({NET: 1, ED: 2, ET: 3}, "brats2023"),
    "Decathlon": ({NET: 2, ED: 1, ET: 3}, "decathlon"),
    "BraTS-PED": ({NET: 2, ED: 4, ET: 1}, "bratsped"),
    "ET first": ({NET: 2, ED: 3, ET: 1}, "1=ET,2=NET,3=ED"),
    "NET and ET exchanged": ({NET: 4, ED: 2, ET: 1}, "1=ET,2=ED,4=NET"),
}


def relabelled(labels: np.ndarray, table: dict[int, int]) -> np.ndarray:
    return np.array([table.get(label, 0) for label in range(ET + 1)], np.uint8)[labels]


def mirrored[V: Volume](volume: V) -> V:
    """BraTS's first axis runs from right to left."""
    return volume.with_data(np.ascontiguousarray(volume.data[::-1]))


def in_slices(image: Image, thickness: int) -> Image:
    """Average every few axial slices into one, as a scanner's thick slices do."""
    count = image.data.shape[2] // thickness
    affine = image.grid.crop(np.s_[:, :, ::thickness]).affine
    affine[:3, 3] += image.affine[:3, 2] * (thickness - 1) / 2
    slabs = image.data[:, :, : count * thickness].reshape(*image.data.shape[:2], count, thickness)
    return Image(slabs.mean(axis=3), affine)


def noisy(image: Image, share: float) -> Image:
    brain = image.data > 0
    noise = np.random.default_rng(int(image.data.sum()) % 1000).standard_normal(image.data.shape, np.float32)
    return image.with_data(np.abs(image.data + share * np.median(image.data[brain]) * noise) * brain)
