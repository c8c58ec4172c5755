"""The largest inputs that are read. Each is far above real use, and is checked before memory is spent."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from radiogenomics.core.errors import InputError

MB = 2**20

MAX_VOXELS = 2**28  # one volume; 512 x 512 x 1024
MAX_IMAGE_BYTES = 2048 * MB  # an image file once decompressed, or a series as float32
MAX_SIDECAR_BYTES = 16 * MB
MAX_RTSTRUCT_BYTES = 256 * MB
MAX_MATRIX_BYTES = 1536 * MB
MAX_TABLE_BYTES = 256 * MB  # once decompressed
MAX_TABLE_CELLS = 25_000_000


def enforce(name: str | Path, amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"{name} is too large: it has more than the limit of {limit:,} {unit}.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def read_within(path: Path, limit: int) -> bytes:
    """A file's content. A gzipped one is inflated only as far as the limit."""
    content = io.BytesIO()
    with reading(path), path.open("rb") as raw:
        enforce(path, path.stat().st_size, limit, "bytes")
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        while chunk := stream.read(4 * MB):
            enforce(path, content.tell() + len(chunk), limit, "bytes once decompressed")
            content.write(chunk)
    return content.getvalue()


def enforce_unzipped_size(path: Path, limit: int) -> None:
    """zipfile never yields more than a member's declared size, so the directory can be trusted."""
    with zipfile.ZipFile(path) as archive:
        enforce(path, sum(member.file_size for member in archive.infolist()), limit, "bytes once unzipped")
