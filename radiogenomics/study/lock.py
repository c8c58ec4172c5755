"""One run at a time in a result folder."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from radiogenomics.core.errors import InputError
from radiogenomics.io.layout import LOCK_FILE

_held: set[tuple[int, Path]] = set()


@contextmanager
def locked(folder: Path | str) -> Iterator[None]:
    """Create the folder and keep other runs out of it. The system frees the lock of a run that is killed.

    The thread that holds the lock may enter again.
    """
    from filelock import FileLock, Timeout

    folder = Path(folder)
    holder = (threading.get_ident(), folder.resolve())
    if holder in _held:
        yield
        return
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK_FILE)
    try:
        lock.acquire(timeout=0.5)
    except Timeout as error:
        raise InputError(
            f"Another run is using {folder}. Wait for it to end, or choose another --out."
        ) from error
    _held.add(holder)
    try:
        yield
    finally:
        _held.remove(holder)
        lock.release()
