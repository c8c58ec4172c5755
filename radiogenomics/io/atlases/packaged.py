"""The packaged atlas and intensity references."""

import base64
import json
import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from radiogenomics.core.aligned import Atlas
from radiogenomics.core.case import Quality
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.settings import PackedAtlas
from radiogenomics.features.surgical.catalogue import AREAS, OWN
from radiogenomics.io.files import ASSETS
from radiogenomics.io.images.volumes import file_scan, read_image, read_stored


def read_atlas_image(name: str) -> Image:
    return read_image(file_scan(ASSETS / "atlas" / f"{name}.nii.gz"), Quality())


def read_atlas_labels(name: str) -> LabelMap:
    image = read_atlas_image(name)
    return LabelMap(image.data.astype(np.uint8, order="C"), image.affine)


@cache
def load_atlas() -> Atlas:
    return Atlas(
        read_atlas_image("template").canonical(),
        read_atlas_labels("regions"),
        read_atlas_labels("ventricles"),
    )


def load_intensity_reference(name: str) -> dict[str, np.ndarray]:
    """Per sequence, normal brain's intensity at each of preprocess.matching.PERCENTILES."""
    references = json.loads((ASSETS / "atlas" / "intensity_reference.json").read_text())
    return {sequence: np.array(quantiles) for sequence, quantiles in references[name].items()}


def area_maps(atlases: Iterable[str | PackedAtlas]) -> Iterator[tuple[Sequence[str], LabelMap]]:
    """Label maps on the atlas's 1 mm grid, each with the names of its labels."""
    packaged = _packaged()
    yield list(AREAS), packaged
    for atlas in atlases:
        assert isinstance(atlas, PackedAtlas), "resolve_settings replaces every path"
        yield [OWN + name for name in atlas.regions], packaged.with_data(_unpack(atlas, packaged.data.shape))


def pack(names: Sequence[str], labels: LabelMap) -> PackedAtlas:
    voxels = base64.b64encode(zlib.compress(labels.data.tobytes()))
    return PackedAtlas(regions=tuple(names), voxels=voxels.decode())


def _unpack(atlas: PackedAtlas, shape: tuple[int, ...]) -> np.ndarray:
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(atlas.voxels), math.prod(shape))
        labels = np.frombuffer(content, np.uint8).reshape(shape)
        if labels.max() > len(atlas.regions):
            raise ValueError
    except (ValueError, zlib.error) as error:
        raise InputError("An atlas in the settings is damaged. Give its file again with --atlas.") from error
    return labels


@cache
def _packaged() -> LabelMap:
    volume = read_stored(file_scan(ASSETS / "eloquent" / "areas.nii.gz"), Quality())
    return LabelMap(np.ascontiguousarray(volume.data), volume.affine)
