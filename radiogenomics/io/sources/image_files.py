"""What one image file is, by its name and its sidecars."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from radiogenomics.io.sources.acquisition import Acquisition, with_contrast
from radiogenomics.io.sources.choice import Candidate, Draft
from radiogenomics.io.sources.files import (
    NAMELESS,
    RULED_OUT,
    Unused,
    applicable,
    image_stem,
    sidecar_fields,
)
from radiogenomics.io.sources.segment_names import NO_TUMOUR_SEGMENT, marks_tumour, read_slicer_names
from radiogenomics.io.sources.vocabulary import (
    ANATOMY,
    MASK,
    TUMOUR,
    echo_number,
    is_ruled_out,
    region_of,
    role_of,
    scan_of_mask,
    tokens,
)


def candidate_for(path: Path, said: set[str], unused: Unused) -> Candidate | None:
    """What a file is, given the meanings in its name. Plain names rank before qualified ones."""
    stem, role = image_stem(path) or "", role_of(said)
    if role == MASK:
        return mask_candidate(path, said)
    acquisition = Acquisition.of_sidecar(sidecar_fields(path))
    if role in (None, "DWI", "DSC") and "never" not in said and _has_bval(path):
        role = "DWI"
    elif role == "DWI":
        unused[path] = "diffusion without a .bval"
        return None
    if (not role and is_ruled_out(said)) or acquisition.rules_out(role):
        unused[path] = f"it {RULED_OUT}"
    elif not role:
        unused[path] = NAMELESS
    elif role == "ADC" and _repeats_a_series(path):
        unused[path] = "it is a diffusion series with its isotropic volume appended"
    else:
        echo = acquisition.echo_ms, echo_number(stem)
        is_combined = "combined" in said or acquisition.is_combined
        # Among the echoes of one series the longest is the T2, and the shortest the T1.
        by_echo = (-echo[1], "PD" in said, 0 < echo[0] < 60) if role == "T2" else ()
        rank = (_penalty(said), *by_echo, not is_combined, len(tokens(stem)), echo[1])
        return Candidate(role, path, rank, acquisition=acquisition)
    return None


def mask_candidate(path: Path, said: set[str]) -> Candidate:
    """A mask, with the region and the scan that these meanings or its sidecar name."""
    stem, region = image_stem(path) or "", region_of(said)
    # t1_mask may well be a brain mask.
    penalty = _penalty(said) + bool(said & ANATOMY) - (TUMOUR in said)
    drawn_on = _sources(sidecar_fields(path)) or tuple(filter(None, [scan_of_mask(said)]))
    refusal = "" if marks_tumour(read_slicer_names(path)) else NO_TUMOUR_SEGMENT
    rank = (penalty, len(tokens(stem)))
    return Candidate(MASK, path, rank, region=region, drawn_on=drawn_on, refusal=refusal)


def tell_contrast_from_sidecars(draft: Draft) -> None:
    """Where no name says T1-Gd, the JSON that dcm2niix wrote beside a T1 may."""
    if "T1Gd" in draft.sequences:
        return
    acquisitions = [candidate.acquisition for candidate in draft.candidates]
    described: list[str | None] = [
        "T1Gd" if one.role == "T1" and one.acquisition.said & {"post", "pre"} == {"post"} else one.role
        for one in draft.candidates
    ]
    roles = with_contrast(described, acquisitions)
    draft.candidates = [
        replace(one, role=str(role)) for one, role in zip(draft.candidates, roles, strict=True)
    ]


def _penalty(said: set[str]) -> int:
    return ("worse" in said) - ("better" in said)


def _has_bval(path: Path) -> bool:
    return bool(applicable(path, ".bval") or applicable(path, ".bvals"))


def _repeats_a_series(path: Path) -> bool:
    """For Philips' DTI, dcm2niix writes the series a second time as NAME_ADC, which is no map."""
    series = path.with_name(re.sub(r"_ADC(?=\.nii)", "", path.name))
    if series == path or not _has_bval(series):
        return False
    import nibabel

    with suppress(Exception):  # a damaged file is named when it is read
        image: Any = nibabel.load(path)
        return bool(image.shape[3] > 1)
    return False


def _sources(fields: dict[str, Any]) -> tuple[str, ...]:
    """The names of the files that a BIDS derivative's sidecar refers to."""
    given: Any = next(filter(None, map(fields.get, ("SpatialReference", "Sources", "RawSources"))), [])
    names = (
        PurePosixPath(str(uri).split(":")[-1]) for uri in (given if isinstance(given, list) else [given])
    )
    return tuple(name.name for name in names if image_stem(Path(name)))
