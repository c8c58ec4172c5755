"""A case's finished stages, kept so that a rerun redoes only what has changed. No codec alters a value."""

import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from radiogenomics.core.aligned import TumourMask
from radiogenomics.core.case import Quality
from radiogenomics.core.image import Grid, Image, LabelMap
from radiogenomics.imaging.prepare import Prepared
from radiogenomics.io.files import replacing
from radiogenomics.io.results import layout
from radiogenomics.preprocess.atlas_warp import AtlasWarp
from radiogenomics.study.stages.plan import Task

Arrays = Mapping[str, Any]


def cached(task: Task, stage: str, key: str, quality: Quality, compute: Callable[[Quality], Any]) -> Any:
    """The value stored under this key, or else computed and staged. The stage's remarks go to `quality`."""
    name, (encode, decode) = f"{layout.CACHE}/{stage}.npz", CODECS[stage]
    try:
        with task.stored(name).open("rb") as stream, np.load(stream) as stored:
            if stored["key"] == key:
                value = decode(dict(stored))
                quality.update(Quality(**json.loads(stored["quality"].item())))
                return value
    except OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile:
        pass  # An absent or damaged entry is made again.
    own = Quality()
    try:
        value = compute(own)
    finally:
        quality.update(own)
    with replacing(task.staged(name)) as partial:
        np.savez(partial, allow_pickle=False, key=key, quality=json.dumps(asdict(own)), **encode(value))
    return value


def _encode_prepared(prepared: Prepared) -> Arrays:
    """Without the background. Half precision holds prepared values exactly."""
    kept = np.logical_or.reduce([image.data > 0 for image in prepared.images.values()])
    grids = [prepared.brain.grid, *prepared.given_grids.values()]
    return {
        "sequences": list(prepared.images),
        "values": np.stack([image.data[kept].astype(np.float16) for image in prepared.images.values()]),
        "masks": np.packbits([kept, prepared.brain.mask()], axis=-1),
        "shapes": [grid.shape for grid in grids],
        "affines": [grid.affine for grid in grids],
        "to_scans": list(prepared.to_scans.values()),
        "came_stripped": prepared.came_stripped,
    }


def _decode_prepared(arrays: Arrays) -> Prepared:
    names = arrays["sequences"].tolist()
    grid, *given = map(Grid, map(tuple, arrays["shapes"].tolist()), arrays["affines"], strict=True)
    kept, brain = np.unpackbits(arrays["masks"], axis=-1, count=grid.shape[-1])
    images = {name: Image(np.zeros(grid.shape, np.float32), grid.affine) for name in names}
    for image, values in zip(images.values(), arrays["values"], strict=True):
        image.data[kept.view(bool)] = values.astype(np.float32)
    given_grids = dict(zip(names, given, strict=True))
    to_scans = dict(zip(names, arrays["to_scans"], strict=True))
    return Prepared(
        images, LabelMap(brain, grid.affine), given_grids, to_scans, bool(arrays["came_stripped"])
    )


def _encode_tumour(tumour: TumourMask) -> Arrays:
    labels, where = tumour.labels, np.flatnonzero(tumour.labels.data).astype(np.int32)
    grid = {"shape": labels.data.shape, "affine": labels.affine}
    return grid | {"where": where, "labels": labels.data.flat[where], "known": tumour.known_regions}


def _decode_tumour(arrays: Arrays) -> TumourMask:
    labels = np.zeros(arrays["shape"], np.uint8)
    labels.flat[arrays["where"]] = arrays["labels"]
    return TumourMask(LabelMap(labels, arrays["affine"]), tuple(arrays["known"].tolist()))


def _encode_warp(warp: AtlasWarp) -> Arrays:
    transform = {"matrix": warp.matrix, "field": warp.displacement, "affine": warp.grid.affine}
    return transform | {"fit": warp.correlation}


def _decode_warp(arrays: Arrays) -> AtlasWarp:
    grid = Grid(arrays["field"].shape[1:], arrays["affine"])
    return AtlasWarp(arrays["matrix"], arrays["field"], grid, float(arrays["fit"]))


CODECS: dict[str, tuple[Callable[[Any], Arrays], Callable[[Arrays], Any]]] = {
    "prepare": (_encode_prepared, _decode_prepared),
    "labels": (_encode_tumour, _decode_tumour),
    "atlas": (_encode_warp, _decode_warp),
}
