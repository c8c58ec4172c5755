"""Claiming, replacing and deleting a result folder's files.

A step's files are written to a staging folder and moved into place together. The ledger says which files
are ours; no other is ever replaced or deleted, and no link is followed.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from radiogenomics.core.errors import InputError
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.core.settings import Settings
from radiogenomics.io.files import write_bytes, write_text
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import is_same
from radiogenomics.io.results.first_release import read_ledger, remove_leftovers
from radiogenomics.io.results.layout import STAGING_FOLDERS, Staging
from radiogenomics.io.results.run_file import dumped, own_settings, read_record, write_run_file
from radiogenomics.options import Config
from radiogenomics.report.page import Section
from radiogenomics.study.folder.lock import Lock
from radiogenomics.study.folder.shared_files import report, run_file_content

# The steps that may share a folder. The first that it holds heads the report and names the command.
_STUDY = ("train", "predict", "classify", "extract", "demo", layout.OUTDATED)
_MAY_FOLLOW = {
    **dict.fromkeys(("demo", "run", "extract", "train"), _STUDY),
    "predict": _STUDY[1:],
    "expression classify": _STUDY[2:],
    "expression enrich": ("gsea", "ssgsea"),
}
_SHARED = (layout.RUN_FILE, layout.REPORT_FILE)
_OUTDATED_FILES = {
    f"{layout.OUTDATED}/{name}": name for name in (*_SHARED, *layout.STEP_FILES["train"]) if "/" not in name
}
_WINDOWS_PATH_LIMIT, _LONGEST_ADDITION = 260, 64


class ResultFolder:
    """Get one from `open_folder`. Names are relative to `path`, with forward slashes."""

    def __init__(self, path: Path, command: str, inputs: list[Path], reporter: Reporter) -> None:
        self.given, self.path, self.command, self.reporter = path, path.absolute(), command, reporter
        self.ledger, self.staging = read_ledger(self.path), Staging(self.path)
        self.changed = False
        self._inputs, self._staged = inputs, list[str]()

    @property
    def steps(self) -> list[str]:
        """The steps whose results are in the folder."""
        files = self.ledger.files
        held = [
            step
            for step, names in (layout.STEP_FILES | {layout.OUTDATED: tuple(_OUTDATED_FILES)}).items()
            if any(n in files and files[n][-1].step == step and (self.path / n).exists() for n in names)
        ]
        return _in_order(held)

    def claim(self, names: Iterable[str]) -> None:
        """Refuse unless each of these files is absent or ours to replace."""
        names = list(names)
        self.refuse_links(names)
        for name in filter(lambda name: os.path.lexists(self.path / name), names):
            path = self.path / name
            if any(is_same(path, given) for given in self._inputs):
                raise InputError(f"{path} is an input, and would be overwritten. Choose another --out.")
            if not self.ledger.owns(name):
                raise InputError(
                    f"{path} was not written by {self.command}, or has been changed since, so it is yours "
                    "and would be overwritten. Move it, or choose another --out."
                )
            if "/" not in name:
                _patiently(path.replace, path, path)  # Windows refuses this if a spreadsheet has it open
        self._refuse_long_names(names)

    def refuse_links(self, names: Iterable[str]) -> None:
        """Refuse a link, or a file where a folder must be, on the way to any of these names."""
        folders = set[Path]()
        for name in names:
            if link := self.ledger.link_on_way(name):
                raise InputError(
                    f"{self.path / link} is a link, and results are never written through one. "
                    "Remove it, or choose another --out."
                )
            folders.update(Path(name).parents)
        for folder in map(self.path.joinpath, folders):
            if folder.is_file():
                raise InputError(
                    f"{folder} is a file, where a folder goes. Move it, or choose another --out."
                )

    def make(self, name: str) -> None:
        """Create cases/ or private/."""
        self.refuse_links([f"{name}/{layout.STAGING}", f"{name}/{layout.LEDGER_FILE}"])
        self.changed = True
        (self.path / name).mkdir(mode=0o700 if name == layout.PRIVATE else 0o777, exist_ok=True)

    def staged(self, name: str) -> Path:
        """The path to write a file to. It takes its place at the next `commit` or `finish`."""
        if (top := name.partition("/")[0]) in (layout.CASES, layout.PRIVATE):
            self.make(top)
        self._staged.append(name)
        return self.staging.path(name)

    def note_command(self, step: str) -> None:
        """Record this command as the step's, unless an earlier one is."""
        self.ledger.note(step, command=self.ledger.facts[step].get("command", self.command))

    def commit(self, step: str) -> list[str]:
        """Move the staged files into place. Returns their names."""
        names, self._staged = self._staged, []
        return self.move_in(step, self.staging, names)

    def move_in(self, step: str, staging: Staging, names: Sequence[str]) -> list[str]:
        """Move into place, in this order, those of these files that were staged. Returns their names."""
        names = [name for name in names if staging.path(name).is_file()]
        ours = [name for name in names if name != layout.REVIEW_FILE]  # which the user writes too
        self.claim(ours)  # again: the user may have saved something meanwhile
        self.changed = True
        self.note_command(step)
        for name in ours:
            self.ledger.add(name, "" if name in _SHARED else step, staging.path(name))
        self.ledger.flush()
        for name in names:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            _patiently(staging.path(name).replace, self.path / name, self.path / name)
        for name in ours:
            self.ledger.settle(name)
        return names

    def remove(self, names: Iterable[str]) -> None:
        """Delete those of these files that are ours, and any folder that this leaves empty."""
        for name in names:
            if self.ledger.owns(name) and not any(is_same(self.path / name, path) for path in self._inputs):
                self.changed = True
                _patiently(Path.unlink, self.path / name, self.path / name)
                with suppress(OSError):
                    for folder in Path(name).parents[:-1]:
                        (self.path / folder).rmdir()
            self.ledger.forget(name)

    def outdated(self, steps: Iterable[str], **sources: str) -> list[str]:
        """Those of these steps whose results here were made from other versions of these sources."""
        made_from = {step: self.ledger.facts[step].get("made_from") for step in steps if step in self.steps}
        return [
            step
            for step, old in made_from.items()
            if old is None or any(old.get(name, new) != new for name, new in sources.items())
        ]

    def retire(self, step: str) -> None:
        """Take a step's results away. A model moves to outdated/, until another is trained."""
        names = self.ledger.names(step) + ([layout.REPORT_FILE] if self.steps[:1] == [step] else [])
        if step == "train":
            self.remove(_OUTDATED_FILES)
            staging = Staging(self.path)
            for copy, name in _OUTDATED_FILES.items():
                if self.ledger.owns(name):
                    write_bytes(staging.path(copy), (self.path / name).read_bytes())
            self.move_in(layout.OUTDATED, staging, list(_OUTDATED_FILES))
            self.reporter.say(
                "The model no longer matches the folder's data. "
                f"It is now in {self.given / layout.OUTDATED}; train again."
            )
        elif step == "predict":
            self.reporter.say("The folder's calls no longer held, and were removed. Run predict again.")
        self.remove(names)
        self.ledger.flush()

    def finish(
        self,
        step: str,
        settings: Settings,
        title: str,
        sections: Sequence[Section],
        *,
        made_from: Mapping[str, str] | None = None,
        **record: Any,
    ) -> None:
        """Put a step's staged files in place of its earlier ones, with report.html and run.toml.

        What other steps wrote in those two stays, for as long as their results do.
        """
        replaced = [step, *(("predict", layout.OUTDATED) if step == "train" else ())]
        held = self.steps
        facts: dict[str, Any] = {"command": self.command, "settings": own_settings(step, dumped(settings))}
        facts["record"] = record
        others = [other for other in held if other not in replaced]
        steps = {one: facts if one == step else self.ledger.facts[one] for one in _in_order([step, *others])}
        write_run_file(self.staged(layout.RUN_FILE), settings, *run_file_content(steps))
        page = self.path / layout.REPORT_FILE
        earlier = page.read_text(encoding="utf-8") if others and self.ledger.owns(page.name) else ""
        sections = [replace(section, step=section.step or step) for section in sections]
        write_text(self.staged(page.name), report(title, sections, steps, earlier, [*held, step][0]))

        self.ledger.note(step, made_from=None)  # a kill may now leave a mixture of two runs
        written = set(self.commit(step))
        for old in replaced if step != "extract" else ():  # extract keeps its unchanged cases
            self.remove(name for name in self.ledger.names(old) if name not in written)
        self.ledger.note(step, **facts, made_from=dict(made_from or {}))
        self.ledger.flush()

    def _refuse_long_names(self, names: list[str]) -> None:
        longest = max(names, key=len, default="")
        if os.name == "nt" and len(str(self.path / longest)) + _LONGEST_ADDITION >= _WINDOWS_PATH_LIMIT:
            try:
                (self.path / layout.STAGING / longest / ("x" * _LONGEST_ADDITION)).mkdir(0o777, True, True)
            except OSError as error:
                raise InputError(
                    f"{self.path / longest} is too long a path for this Windows. Choose a shorter --out."
                ) from error


@contextmanager
def open_folder(
    out: Path | str,
    command: str,
    steps: Sequence[str],
    inputs: Iterable[Path | str | None],
    options: Mapping[str, Any],
) -> Iterator[ResultFolder]:
    """Lock the folder. Refuse it if these steps would overwrite an input, or anything that is not theirs."""
    if (masks := options.get("masks")) and Path(out).resolve().is_relative_to(Path(masks).resolve()):
        raise InputError(f"{out} lies in --masks, which is never written to. Choose another --out.")
    lock, folder = Lock(Path(out).absolute()), None
    try:
        folder = ResultFolder(
            Path(out), command, [Path(given) for given in inputs if given], options.get("reporter") or SILENT
        )
        _check(folder, steps, options.get("config"))
        if not (folder.path / layout.LEDGER_FILE).exists() and "extract" in folder.ledger.facts:
            remove_leftovers(folder.path)
        _clear_staging(folder)
        yield folder
        if folder.changed and command != "extract":  # which ends with a line of its own
            folder.reporter.say(f"Report: {folder.given / layout.REPORT_FILE}")
    finally:
        if folder:
            _clear_staging(folder)
        if folder and folder.changed:
            with suppress(OSError):  # the lines that were added say the same
                folder.ledger.rewrite()
        lock.release(leave_no_trace=not (folder and folder.changed))


def _in_order(steps: Iterable[str]) -> list[str]:
    return sorted(steps, key=lambda step: _STUDY.index(step) if step in _STUDY else 0)


def _check(folder: ResultFolder, steps: Sequence[str], config: Config) -> None:
    names = [*_SHARED, *(name for step in steps for name in layout.STEP_FILES[step])]
    folder.refuse_links([layout.LEDGER_FILE, layout.STAGING])
    if "extract" in steps and "train" in folder.steps:
        names += _OUTDATED_FILES
    for step in folder.steps:
        if step not in _MAY_FOLLOW.get(folder.command, steps):
            raise InputError(
                f"{folder.path} holds the results of `{folder.ledger.facts[step]['command']}`, "
                "which would be overwritten. Choose another --out."
            )
    run_file = folder.path / layout.RUN_FILE
    if layout.RUN_FILE in folder.ledger.files and run_file.is_file():
        is_ours = read_record(folder.path).get("command")
        if is_ours and isinstance(config, str | Path) and is_same(Path(config), run_file):
            folder.ledger.add(layout.RUN_FILE, "", run_file)  # any edit is carried over into the new one
    folder.claim(names)


def _clear_staging(folder: ResultFolder) -> None:
    for name in STAGING_FOLDERS:
        if not folder.ledger.link_on_way(name):
            shutil.rmtree(folder.path / name, ignore_errors=True)


def _patiently(change: Callable[[Path], Any], argument: Path, target: Path) -> None:
    """Windows cannot replace or delete an open file. A virus scanner lets go soon; a spreadsheet does not."""
    for pause in (0.05, 0.2, 1.0) if os.name == "nt" else ():
        with suppress(PermissionError):
            change(argument)
            return
        time.sleep(pause)
    try:
        change(argument)
    except PermissionError as error:
        raise InputError(
            f"{target} is open in another program, or is read-only. Close it, and run the command again."
        ) from error
