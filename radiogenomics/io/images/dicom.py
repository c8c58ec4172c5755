"""DICOM series, converted by dcm2niix, DICOM SEG, read by highdicom, and RTSTRUCT."""

import json
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import dcm2niix
import numpy as np
from pydicom import Dataset

from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.io.images import nifti, rtstruct
from radiogenomics.io.images.dicom_frames import write_frames
from radiogenomics.io.images.dicom_headers import Header, is_even, read_dicom_headers, slice_positions
from radiogenomics.io.images.geometry import fill_gaps
from radiogenomics.io.images.stored import LPS_TO_RAS, Segment, Stored, check_size

# Ignore the user's own defaults; no compression, reorientation or splitting by acquisition.
_OPTIONS = ("-g", "i", "-z", "n", "-x", "i", "-m", "y", "-b", "y", "-ba", "y", "-f", "scan")
# Further files that it makes of a series: resliced, or with Philips' isotropic volume left in.
_COPIES = ("_Eq", "_Tilt", "_ADC")
_SIDECAR_KEYS = ("RepetitionTime", "EchoTime", "MagneticFieldStrength")


def read(scan: Scan, quality: Quality) -> Stored:
    readable = [
        header for path in scan.paths for header in read_dicom_headers(path) if header.kind == scan.frames
    ]
    if len(readable) < len(scan.paths):
        raise InputError(f"{scan.name} has a file that is no longer readable as DICOM.")
    first = readable[0]
    if first.modality == "RTSTRUCT":
        return rtstruct.read(scan, quality)
    frames = sum(header.frames for header in readable)
    slices = len(slice_positions(readable)) if first.frames == 1 and first.position else 1
    check_size(scan.name, (*first.size, slices, -(-frames // slices)), 4)
    return _read_segmentation(scan) if first.modality == "SEG" else _convert(scan, readable, quality)


def _convert(scan: Scan, headers: list[Header], quality: Quality) -> Stored:
    with tempfile.TemporaryDirectory() as scratch:
        # dcm2niix reads whole folders, and only the chosen files may reach it.
        source, target = Path(scratch, "in"), Path(scratch, "out")
        source.mkdir()
        target.mkdir()
        for number, path in enumerate(scan.paths):
            _copy(scan, path, source / f"{number}.dcm")
        run = subprocess.run([dcm2niix.bin, *_OPTIONS, "-o", "out", "in"], cwd=scratch, capture_output=True)
        volumes = [path for path in target.glob("*.nii") if not any(m in path.name for m in _COPIES)]
        volumes = volumes or list(target.glob("*_ADC.nii"))
        if run.returncode or not volumes:
            # If the cause was a full disk, this write raises that error.
            (target / "probe").write_bytes(bytes(sum(path.stat().st_size for path in scan.paths)))
            # Its messages name the patient's files, so they stay out of the reason.
            raise InputError(f"{scan.name} cannot be converted: a file is truncated or its encoding unknown.")
        largest = max(sorted(volumes), key=lambda path: path.stat().st_size)
        stored = nifti.read(largest, scan.name, quality)
        texts = {suffix: largest.with_suffix(suffix) for suffix in (".json", ".bval", ".bvec")}
        sidecar, stored.bval, stored.bvec = (
            path.read_text("utf-8", "replace") if path.exists() else None for path in texts.values()
        )
    described = json.loads(sidecar or "{}", strict=False)
    stored.sidecar |= {key: described[key] for key in _SIDECAR_KEYS if key in described}
    if headers[0].frames == 1 and len(slice_positions(headers)) > 1:
        _place_slices(stored, headers, scan.name)
    return stored


def _copy(scan: Scan, path: Path, target: Path) -> None:
    if not scan.frames:
        shutil.copyfile(path, target)
        return
    try:
        with warnings.catch_warnings(action="ignore"):  # they would quote the headers' values
            write_frames(path, scan.frames, target)
    except (AttributeError, KeyError, IndexError, ValueError, EOFError) as error:
        raise InputError(f"{scan.name} is truncated or damaged. Copy it again.") from error


def _place_slices(stored: Stored, headers: list[Header], name: str) -> None:
    """Put every slice where its own header says, whatever dcm2niix made of gaps or a tilted stack."""
    positions = slice_positions(headers)
    if stored.data.shape[2:3] != (len(positions),):
        raise InputError(
            f"{name} has {len(positions)} slices, but some are truncated or do not fit the rest."
        )
    ends = [LPS_TO_RAS[:3, :3] @ end(headers, key=lambda h: h.height).position for end in (min, max)]
    span, heights = ends[1] - ends[0], np.array(positions)
    if span @ stored.affine[:3, 2] < 0:
        span, heights = -span, -heights[::-1]
    if not is_even(positions):
        stored.data = fill_gaps(stored.data.astype(np.float32), heights)
    stored.affine[:3, 2] = span / (stored.data.shape[2] - 1)


def segment_names(segmentation: Dataset) -> list[str]:
    """Each segment's `label|coded type|coded category`."""
    codes = ("SegmentedPropertyTypeCodeSequence", "SegmentedPropertyCategoryCodeSequence")
    return [
        "|".join([item.get("SegmentLabel", ""), *(c.CodeMeaning for key in codes for c in item.get(key, []))])
        for item in segmentation.SegmentSequence
    ]


def _read_segmentation(scan: Scan) -> Stored:
    import highdicom

    try:
        segmentation = highdicom.seg.segread(scan.paths[0])
        geometry, numbers = segmentation.get_volume_geometry(), segmentation.segment_numbers
        if geometry is None:
            raise InputError(f"{scan.name} is a DICOM SEG whose frames do not form a volume.")
        check_size(scan.name, (*geometry.spatial_shape, len(numbers)), 4)
        volume = segmentation.get_volume(combine_segments=False)
        described = (item.SegmentNumber for item in segmentation.SegmentSequence)
        names = dict(zip(described, segment_names(segmentation), strict=True))
    except InputError:
        raise
    except (ValueError, AttributeError, KeyError, RuntimeError, EOFError) as error:
        raise InputError(f"{scan.name} is a damaged or unsupported DICOM SEG.") from error
    segments = [Segment(names[number], number, layer, 1) for layer, number in enumerate(numbers)]
    return Stored((volume.array >= 0.5).view(np.uint8), LPS_TO_RAS @ volume.affine, segments=segments)
