"""What a format's module hands to the image reader."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from radiogenomics.core.errors import InputError
from radiogenomics.io import limits

LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])


@dataclass(frozen=True)
class Segment:
    """A named part of a mask: the voxels of one layer of the fourth axis that hold one value."""

    name: str
    number: int
    layer: int
    value: int | None  # None for any but 0


@dataclass
class Stored:
    data: np.ndarray
    affine: np.ndarray
    sidecar: dict[str, Any] = field(default_factory=dict)  # in the terms of BIDS
    bval: str | None = None
    bvec: str | None = None
    segments: list[Segment] = field(default_factory=list)


def check_size(name: str, shape: tuple[int, ...], itemsize: int) -> None:
    """Refuse an image by its header, before any voxel is read."""
    if min(shape, default=0) < 1:
        raise InputError(f"{name} has no voxels: its shape is {shape_text(shape)}.")
    described = f"{name} ({shape_text(shape)})"
    limits.enforce(described, math.prod(shape[:3]), limits.MAX_VOXELS, "voxels")
    size = math.prod(shape) * max(itemsize, np.float32().itemsize)
    limits.enforce(described, size, limits.MAX_IMAGE_BYTES, "bytes in memory")


def shape_text(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape))
