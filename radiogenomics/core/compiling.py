"""Where numba keeps compiled kernels, and whether it has compiled them yet."""

import os
import tempfile
import uuid
from pathlib import Path

from radiogenomics.core.progress import Reporter

PACKAGE = Path(__file__).parents[1]
CACHE_VARIABLE = "NUMBA_CACHE_DIR"


def choose_cache_folder() -> None:
    """numba writes beside the source. In a read-only installation, give it a folder of the user's own."""
    if os.environ.get(CACHE_VARIABLE) or _is_writable(PACKAGE):
        return
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "radiogenomics"
    spare = Path(tempfile.gettempdir()) / f"radiogenomics-{Path.home().name}"
    # The kernels are loaded as code, so a folder that someone else made or may write to will not do.
    folder = next((place for place in (home, spare) if _claim(place)), None)
    os.environ[CACHE_VARIABLE] = str(folder or tempfile.mkdtemp(prefix="radiogenomics-"))


def announce_compiling(module: str, reporter: Reporter) -> None:
    """Explain the wait, if this module's kernels have never been compiled."""
    if not any(Path(os.environ.get(CACHE_VARIABLE) or PACKAGE).rglob(f"{module}.*.nbi")):
        reporter.say("First use: compiling for this processor, which takes up to half a minute, once.")


def _is_writable(folder: Path) -> bool:
    # Not by tempfile, which on Windows retries a refusal for hours (CPython issue 66305).
    probe = folder / f".probe-{uuid.uuid4().hex}"
    try:
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError:
        return False
    return True


def _claim(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError:
        return False
    found = folder.lstat()
    return _is_writable(folder) and (
        os.name == "nt" or (found.st_uid == os.getuid() and not found.st_mode & 0o022)
    )
