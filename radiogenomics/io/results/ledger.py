"""A result folder's record of the files that we wrote, and of what each result was made from.

It is a file of JSON lines that is added to before each change, so a killed run leaves it true. The files
in private/ are recorded in private/, since a checksum can confirm a guess at a name.
"""

import json
import stat
from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from radiogenomics.io.files import checksum, write_text
from radiogenomics.io.results import layout

FILES = (layout.LEDGER_FILE, f"{layout.PRIVATE}/{layout.LEDGER_FILE}")
_JUNCTION = 0xA0000003  # Windows' reparse tag of a folder link, which is_symlink does not see


class Written(NamedTuple):
    step: str
    size: int
    modified: int
    checksum: str  # empty for the cache, which is ours whatever has happened to it


class Ledger:
    """Names are relative to `root`, with forward slashes. `flush` and `rewrite` save the changes."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[str, list[Written]] = {}  # a kill may leave the last version or the one before
        self.facts: dict[str, dict[str, Any]] = defaultdict(dict)  # about a step, or about `cases/ID`
        self._pending: list[dict[str, Any]] = []
        self._links: dict[str, str | None] = {"": None}
        for path in (root / name for name in FILES):
            for line in path.read_bytes().splitlines() if path.is_file() else ():
                with suppress(ValueError, TypeError, KeyError):  # a kill may have cut it short
                    self._apply(json.loads(line))

    def link_on_way(self, name: str) -> str | None:
        """The first part of this name that is a link, if any is."""
        folder = name.rpartition("/")[0]
        if folder not in self._links:
            self._links[folder] = self.link_on_way(folder)
        try:
            found = (self.root / name).lstat()
        except OSError:
            return self._links[folder]
        linked = stat.S_ISLNK(found.st_mode) or getattr(found, "st_reparse_tag", 0) == _JUNCTION
        return self._links[folder] or (name if linked else None)

    def owns(self, name: str) -> bool:
        """Whether the file is there, just as we wrote it."""
        path = self.root / name
        if name not in self.files or self.link_on_way(name) or not path.is_file():
            return False
        found, versions = path.stat(), self.files[name]
        if any(
            not v.checksum or (v.size, v.modified) == (found.st_size, found.st_mtime_ns) for v in versions
        ):
            return True
        for version in versions:
            if version.size == found.st_size and version.checksum == checksum(path):
                self._change(file=name, written=version._replace(modified=found.st_mtime_ns))  # it was copied
                return True
        return False

    def names(self, step: str) -> list[str]:
        return [name for name, versions in self.files.items() if versions[-1].step == step]

    def case(self, case_id: str) -> dict[str, Any]:
        """What is known of a case; empty if it was never processed here."""
        return self.facts.get(f"{layout.CASES}/{case_id}", {})

    @property
    def case_ids(self) -> list[str]:
        return [name.partition("/")[2] for name in self.facts if name.startswith(f"{layout.CASES}/")]

    def add(self, name: str, step: str, content: Path) -> None:
        """Record that `content` is, or is about to become, our file of this name."""
        found, is_cache = content.stat(), name.split("/")[2:-1] == [layout.CACHE]
        digest = "" if is_cache else checksum(content)
        self._change(file=name, written=Written(step, found.st_size, found.st_mtime_ns, digest))

    def forget(self, name: str) -> None:
        if name in self.files:
            self._change(file=name, written=None)

    def note(self, subject: str, **facts: Any) -> None:
        known = self.facts.get(subject, {})
        if news := {key: value for key, value in facts.items() if key not in known or known[key] != value}:
            self._change(subject=subject, facts=news)

    def note_case(self, case_id: str, **facts: Any) -> None:
        self.note(f"{layout.CASES}/{case_id}", **facts)

    def flush(self) -> None:
        for path, text in self._texts(self._pending).items():
            with path.open("a", encoding="utf-8") as stream:
                stream.write(f"\n{text}")
        self._pending.clear()

    def rewrite(self) -> None:
        """Save the present state alone, without the changes that led to it."""
        files = [{"file": name, "written": v} for name, versions in self.files.items() for v in versions]
        facts = [{"subject": subject, "facts": known} for subject, known in self.facts.items()]
        for path, text in self._texts(facts + files).items():
            write_text(path, text)
        self._pending.clear()

    def settle(self, name: str) -> None:
        """Forget the version that the last one has now replaced."""
        self.files[name] = self.files[name][-1:]

    def _change(self, **line: Any) -> None:
        self._apply(line)
        self._pending.append(line)

    def _apply(self, line: dict[str, Any]) -> None:
        if "subject" in line:
            self.facts[line["subject"]] |= line["facts"]
        elif line["written"] is None:
            self.files.pop(line["file"], None)
        elif self._is_inside(name := line["file"]):
            self.files[name] = [*self.files.get(name, ()), Written(*line["written"])]

    def _is_inside(self, name: str) -> bool:
        """A folder may come from anyone, and its record must not steer us out of it."""
        path = Path(name)
        return not path.anchor and ".." not in path.parts and PurePosixPath(name).parts == path.parts

    def _texts(self, lines: list[dict[str, Any]]) -> dict[Path, str]:
        texts = defaultdict(list)
        for line in lines:
            is_private = line.get("file", "").startswith(f"{layout.PRIVATE}/")
            texts[self.root / FILES[is_private]].append(json.dumps(line) + "\n")
        return {path: "".join(parts) for path, parts in texts.items() if self._is_writable(path)}

    def _is_writable(self, path: Path) -> bool:
        return path.parent.is_dir() and not self.link_on_way(path.relative_to(self.root).as_posix())
