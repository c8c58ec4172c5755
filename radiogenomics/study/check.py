"""What an archive holds and what will be done with it, from headers alone."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from radiogenomics.cohort.studies import studies_left_out
from radiogenomics.core.case import NAME_JOINER, Case, CaseResult, Quality, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import counted
from radiogenomics.core.image import Grid
from radiogenomics.core.progress import SILENT
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io.config import settings_from
from radiogenomics.io.images.geometry import ROUNDED_COSINE, skew
from radiogenomics.io.images.stored import shape_text
from radiogenomics.io.images.volumes import read_grid
from radiogenomics.io.sources.discovery import Found, find_cases
from radiogenomics.io.sources.manifest import write_manifest
from radiogenomics.io.tables.ours import write_rows
from radiogenomics.options import CheckOptions, command

UNUSED_SHOWN = 30


@dataclass(frozen=True)
class Checked:
    cases: list[Case]
    problems: dict[str, str]  # the cases that will fail, and why
    doubts: dict[str, list[str]]  # the cases that are already known to need review
    unused: dict[Path, str]

    @property
    def failed(self) -> list[str]:
        return list(self.problems)


@command
def check(mri: Path | str, **options: Unpack[CheckOptions]) -> Checked:
    """The cases and sequences found, what `extract` will do to each, and what is wrong; from headers alone.

    Parameters
    ----------
    mri : path
        A folder of cases (NIfTI, DICOM, BIDS), one case's folder, or a manifest.
    **options
        Those of the command.

    Returns
    -------
    Checked
        With the `.cases`, the `.problems` of those that will fail, the `.doubts`, and the `.unused` files.

    Examples
    --------
    >>> len(rg.check("mri").cases)
    10
    """
    settings, manifest = settings_from(options, CheckOptions), options.get("manifest")
    if manifest and os.path.lexists(manifest):
        raise InputError(
            f"{manifest} exists already and may hold your edits. Remove it, or name another file."
        )
    found = find_cases(mri, settings, options.get("masks"))
    left_out, results, lines = studies_left_out(case.study for case in found.cases), [], []
    for case in found.cases:
        result, described = _check_case(case, settings, show_files=not found.has_dicom)
        results.append(result)
        lines += described
        if case.case_id in left_out:
            lines.append(f"  not trained on: {left_out[case.case_id]}")
    problems = {result.case_id: result.failure for result in results if result.failure}
    doubts = {result.case_id: result.quality.doubts for result in results if result.status == "review"}
    lines += [
        *_unused_lines(found),
        "",
        found.summary,
        *found.protocol_advice,
        "Names and headers say this much. extract checks each scan and mask against the voxels.",
        f"{len(problems)} will fail, {len(doubts)} need review.",
    ]
    if manifest:
        listing = Path(manifest).with_name(f"{Path(manifest).stem}_unused.csv")
        write_manifest(Path(manifest), found.cases, Path(manifest).parent)
        lines.append(f"Wrote {manifest}. It holds source paths and dates, so keep it private.")
        if found.unused and not os.path.lexists(listing):
            write_rows(listing, ("path", "reason"), sorted(found.unused.items()))
            lines.append(f"{listing} lists what was not used.")
    options.get("reporter", SILENT).say("\n".join(lines))
    if len(problems) == len(results):
        raise InputError(f"No case can be used. {results[0].case_id}: {results[0].failure}")
    return Checked(found.cases, problems, doubts, found.unused)


def _check_case(case: Case, settings: Settings, *, show_files: bool) -> tuple[CaseResult, list[str]]:
    quality, failure, grids = Quality.merged(case.quality), case.failure, {}
    mask = None if settings.segment.ignore_supplied else case.mask
    lines = [case.case_id + (f" ({case.patient_id})" if case.patient_id != case.case_id else "")]
    for role, scan in (case.scans | ({"mask": mask} if mask else {})).items():
        try:
            for part in scan.parts if scan.dicom_series is None else ():
                grids[role] = read_grid(part, quality, series=role not in SEQUENCES)
        except InputError as error:
            if role in (*SEQUENCES, "mask"):
                failure = failure or str(error)
            else:
                quality.doubts.append(str(error))
        name = (
            NAME_JOINER.join(part.paths[0].name for part in scan.parts)
            if show_files and scan.channel is None
            else scan.name
        )
        lines.append(f"  {role:<6}{name}  {_size(scan, grids.get(role))}")
    for role, scan in case.contenders:
        if scan not in case.scans.values():
            lines.append(f"  {role + '?':<6}{scan.paths[0].name if show_files else scan.name}")
    if failure is None:
        lines.append(f"  plan: {_plan(case, grids, has_mask=mask is not None)}")
    lines += [f"  note: {note}" for note in quality.notes] + [
        f"  review: {doubt}" for doubt in quality.doubts
    ]
    lines += [f"  WILL FAIL: {failure}"] if failure else []
    return CaseResult(case.case_id, quality, failure=failure), lines


def _size(scan: Scan, grid: Grid | None) -> str:
    if scan.dicom_series:
        return f"{counted(len(scan.paths), 'file')}, #{scan.dicom_series}"
    return f"{shape_text(grid.shape)} at {' x '.join(f'{mm:.2g}' for mm in grid.spacing)} mm" if grid else ""


def _plan(case: Case, grids: dict[str, Grid], *, has_mask: bool) -> str:
    sequences = [grid for role, grid in grids.items() if role in SEQUENCES]
    distinct = {(grid.shape, grid.affine.round(2).tobytes()): grid for grid in sequences}
    converted = any(scan.dicom_series for scan in case.scans.values())
    steps = ["convert"] * converted + ["choose the scans by their voxels"] * bool(case.contenders)
    steps += (
        ["undo the shear"] if any(skew(grid.affine) > ROUNDED_COSINE for grid in distinct.values()) else []
    )
    steps += ["align" if converted or len(distinct) != 1 else "check the alignment", "strip any skull"]
    about = ", ".join(filter(None, [case.label_scheme, case.mask_scan and f"drawn on the {case.mask_scan}"]))
    scheme = f" ({about})" if about else ""
    return ", ".join([*steps, f"use the mask{scheme}" if has_mask else "segment", "measure"])


def _unused_lines(found: Found) -> list[str]:
    """Beside DICOM, a path or a series' description may be a patient's name, so only counts are shown."""
    if not found.unused:
        return []
    if found.has_dicom:
        kinds = Counter(
            "series" if reason.startswith("series") else "file" for reason in found.unused.values()
        )
        listed = f"{kinds['series']} series and {counted(kinds['file'], 'other file')}"
        return ["", f"Not used: {listed}. --manifest lists them."]
    home = found.source if found.source.is_dir() else found.source.parent
    lines = [
        f"  {path.relative_to(home) if path.is_relative_to(home) else path}: {reason}"
        for path, reason in sorted(found.unused.items())[:UNUSED_SHOWN]
    ]
    more = len(found.unused) - len(lines)
    return ["", "Not used:", *lines, *([f"  and {more} more; --manifest lists them all"] if more else [])]
