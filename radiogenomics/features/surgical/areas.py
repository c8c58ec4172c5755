"""Areas of an atlas, carried onto the patient."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from radiogenomics.core.image import Grid, LabelMap
from radiogenomics.preprocess.atlas_warp import AtlasWarp

MAPS_AT_ONCE = 8  # a tract atlas has a map for each tract, too many to hold together


@dataclass(frozen=True)
class Area:
    name: str
    voxels: np.ndarray  # flat indices on the working grid; none if the scan does not reach it


def place_areas(maps: Iterable[tuple[Sequence[str], LabelMap]], warp: AtlasWarp, grid: Grid) -> list[Area]:
    """Each map comes with the names of its labels 1, 2 and so on. All share one grid."""
    areas, remaining = [], iter(maps)
    while batch := list(islice(remaining, MAPS_AT_ONCE)):
        for (names, _), pulled in zip(batch, warp.pull([labels for _, labels in batch], grid), strict=True):
            voxels = np.flatnonzero(pulled.data > 0)
            labels = pulled.data.ravel()[voxels]
            ends = np.bincount(labels, minlength=len(names) + 1).cumsum()
            parts = np.split(voxels[np.argsort(labels, kind="stable")], ends[1:-1])
            areas += [Area(name, part) for name, part in zip(names, parts, strict=True)]
    return areas
