"""One run at a time in a result folder."""

import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from radiogenomics.core.errors import InputError
from radiogenomics.io.results import layout


class Lock:
    """Creates the folder and keeps other runs out of it. The system frees a killed run's lock."""

    def __init__(self, folder: Path) -> None:
        path = folder / layout.LOCK_FILE
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"{folder} is a file. Give --out a folder.")
        has_content = path.exists() and (path.is_dir() or path.stat().st_size)
        if path.is_symlink() or (has_content and not (folder / layout.LEDGER_FILE).exists()):
            raise InputError(f"{path} is yours, and would be overwritten. Move it, or choose another --out.")
        self._created = [place for place in (path, folder, *folder.parents) if not place.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(path)
        try:
            self._lock.acquire(timeout=0.5)
        except Timeout as error:
            raise InputError(
                f"Another run is using {folder}. Wait for it to end, or choose another --out."
            ) from error

    def release(self, *, leave_no_trace: bool) -> None:
        if os.name == "nt":  # which cannot delete a held file. Elsewhere it must go while it is held.
            self._lock.release()
        with suppress(OSError):
            for place in self._created if leave_no_trace else ():
                place.rmdir() if place.is_dir() else place.unlink(missing_ok=True)
        self._lock.release()
