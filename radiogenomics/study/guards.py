"""Refusing a result folder in which a command would destroy something."""

from collections.abc import Iterable
from pathlib import Path

from radiogenomics.core.errors import InputError
from radiogenomics.io import layout
from radiogenomics.io.config import RUN_FILE, read_record
from radiogenomics.io.discovery import Found

# The steps of `run` may be given one folder, as `run` gives them.
_STEPS = ("expression classify", "extract", "predict", "run", "train")
_MAY_FOLLOW = dict.fromkeys(_STEPS, _STEPS) | {"expression classify": ("extract",)}


def guard_folder(
    out: Path, command: str, inputs: Iterable[Path | str | None], outputs: Iterable[str]
) -> None:
    """Refuse to write over an input, or over what another command or a user has left in `out`."""
    written = {(out / name).resolve() for name in (*outputs, layout.REPORT_FILE)}
    for path in inputs:
        if path and Path(path).resolve() in written:
            raise InputError(f"{path} is an input, and would be overwritten. Choose another --out.")
    if (out / RUN_FILE).is_file():
        earlier = read_record(out).get("command")
        if earlier is None:
            raise InputError(f"{out / RUN_FILE} is yours, and would be overwritten. Give it another name.")
        if earlier != command and earlier not in _MAY_FOLLOW.get(command, ()):
            raise InputError(
                f"{out} holds the results of `{earlier}`, which would be overwritten. Choose another --out."
            )


def guard_extraction(out: Path, found: Found) -> None:
    tables = (layout.CASES_FILE, layout.FEATURES_FILE)
    guard_folder(out, "extract", [found.source], (*tables, layout.REVIEW_FILE, layout.SOURCES_FILE))
    ours = [out.resolve() / name for name in (layout.CASES, layout.PRIVATE)]
    folders = {path.parent for case in found.cases for scan in case.inputs.values() for path in scan.paths}
    if any(folder.resolve().is_relative_to(own) for folder in folders for own in ours):
        raise InputError(
            f"The scans lie in {out}'s cases or private folder, where results go. Choose another --out."
        )
    if not any((out / name).exists() for name in (f"{layout.CASES}/{layout.OURS_FILE}", RUN_FILE)):
        for path in (out / name for name in tables):
            if path.exists():
                raise InputError(f"{path} was not written by extract. Move it, or choose another --out.")
