"""Tumour masks in their many label schemes, read into ours."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from radiogenomics.core.aligned import Basis, SuppliedMask, TumourMask
from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.image import LabelMap
from radiogenomics.core.regions import (
    BINARY,
    ED,
    ET,
    NET,
    defined_regions,
    scheme_labels,
    scheme_name,
)
from radiogenomics.io.images.segments import MOST_LABELS, flatten_segments, read_region_files
from radiogenomics.io.images.stored import Stored
from radiogenomics.io.images.volumes import read_file, to_volume

# 3D Slicer numbers what it exports from one, which turns our 4 into a 3.
_OWN_LABELS: dict[float, int] = {0: 0, NET: NET, ED: ED, 3: ET, ET: ET}
Relabelling = tuple[str, list[int], Basis]  # the scheme, and our label for each value


def read_mask(scan: Scan, scheme: str | None, quality: Quality) -> SuppliedMask:
    """Read a mask. A binary one is stored as ED throughout and knows only WT.

    The scheme that was used goes into the measure `label_scheme`.
    """
    return to_mask((read_region_files if scan.regions else read_file)(scan, quality), scan, scheme, quality)


def to_mask(stored: Stored, scan: Scan, scheme: str | None, quality: Quality) -> SuppliedMask:
    stored, scheme, named = flatten_segments(stored, scan.name, scheme and scheme_name(scheme), quality)
    mask = _relabelled(stored, scan, quality, lambda values: _relabel(values, scheme, scan.name, quality))
    return _knowing_only(named, mask)


def read_correction(scan: Scan, quality: Quality) -> TumourMask:
    """Read an edit of our own mask, whose labels mean what ours do, whichever of them it holds."""
    stored, scheme, named = flatten_segments(
        read_file(scan, quality), scan.name, None, quality, correction=True
    )

    def relabel(values: list[float]) -> Relabelling:
        if scheme == BINARY or values == [255]:
            return _relabel(values, BINARY, scan.name, quality)
        if strays := [f"{value:g}" for value in values if value not in _OWN_LABELS]:
            raise InputError(
                f"{scan.name} holds the label {some(strays)}, but a correction has only 1 (NET), 2 (ED) and "
                "4 (ET). Paint those voxels with one of these or erase them, save it, and run this again."
            )
        if values == [NET]:
            quality.notes.append(f"{scan.name} holds label 1 alone, which is non-enhancing core")
        return "brats", [_OWN_LABELS[value] for value in values], "stated"

    return _knowing_only(named, _relabelled(stored, scan, quality, relabel))


def _knowing_only(named: tuple[str, ...], mask: SuppliedMask) -> SuppliedMask:
    return replace(mask, known_regions=tuple(region for region in mask.known_regions if region in named))


def _relabelled(
    stored: Stored, scan: Scan, quality: Quality, relabel: Callable[[list[float]], Relabelling]
) -> SuppliedMask:
    volume = to_volume(stored, scan, quality, labels=True)
    data = volume.data
    order: Literal["C", "F"] = "F" if data.flags.f_contiguous else "C"
    voxels = data.ravel(order)
    inside = np.flatnonzero(voxels != 0)
    inside = inside[~np.isnan(voxels[inside])]
    values, which = np.unique(voxels[inside], return_inverse=True)
    if len(values) > 1 and len(values) <= MOST_LABELS and np.abs(values - np.round(values)).max() < 0.01:
        values = np.round(values)  # labels that a scale factor left slightly off
    scheme, ours, basis = relabel(values.tolist())
    quality.measures["label_scheme"] = scheme

    def painted(marks: np.ndarray) -> LabelMap:
        labels = np.zeros(voxels.size, np.uint8)
        labels[inside] = marks
        return LabelMap(labels.reshape(data.shape, order=order), volume.affine)

    # Rounding may have made two values one, or one the background.
    marks = np.union1d(values, [0])
    labels, codes = painted(np.array(ours, np.uint8)[which]), painted(np.searchsorted(marks, values)[which])
    return SuppliedMask(labels, defined_regions(scheme), scheme, tuple(marks[1:].tolist()), codes, basis)


def _relabel(values: list[float], scheme: str | None, name: str, quality: Quality) -> Relabelling:
    listed = some([f"{value:g}" for value in values], MOST_LABELS)
    if len(values) > MOST_LABELS or min(values, default=0) < 0:
        raise InputError(f"{name} is no mask: it holds {len(values)} values besides 0 ({listed}).")
    found = set(values)
    lone_mark = len(found) == 1 and (not found <= {1, 2, 3, 4} or found == {1})
    if scheme == BINARY or (lone_mark and not _defines(scheme, found)) or (found == {3} and not scheme):
        quality.notes.append(f"{name} is binary, so only the whole tumour is measured")
        return BINARY, [ED] * len(values), "stated"
    basis: Basis = "stated" if scheme else "usual"
    if scheme == "bratsped" and 4 not in found:
        basis = "usual"  # the files of 2023 have the same names, and the adults' labels
    if not scheme and found <= {1, 2, 3, 4} and 3 in found:
        scheme, basis = "brats2013" if 4 in found else "brats2023", "guess"
    if scheme in ("brats2023", "decathlon") and 4 in found and 3 not in found:
        quality.notes.append(f"{name} has label 4 and no 3, so it was read as BraTS until 2021")
        scheme = "brats"
    scheme = scheme or "brats"
    mapping = scheme_labels(scheme)
    if not found <= set(mapping) | {0}:
        raise InputError(
            f"{name} holds the values {listed}, but the scheme {scheme} has {some(list(map(str, mapping)))}. "
            "Say what they mean with --label-scheme, such as 1=NET,2=ED,3=ET."
        )
    if scheme == "brats2024" and 4 in found:
        quality.doubts.append(f"{name} marks a resection cavity, so the scan is not preoperative")
    return scheme, [mapping.get(int(value), 0) for value in values], basis


def _defines(scheme: str | None, values: set[float]) -> bool:
    """Whether a lone value is a region rather than a binary mask. A tumour that is all necrosis is not."""
    mapping = scheme_labels(scheme) if scheme else {}
    return values <= set(mapping) and (len(mapping) == 1 or mapping[int(min(values))] != NET)
