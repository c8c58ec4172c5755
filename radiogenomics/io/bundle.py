"""Zip files of JSON and plain arrays, which are safe to open whoever made them."""

import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from radiogenomics.core.errors import InputError
from radiogenomics.io.files import replacing

MANIFEST = "manifest.json"
MAX_MEMBERS = 2_000
MAX_UNPACKED_MB = 512
MAX_MANIFEST_MB = 16


@dataclass(frozen=True)
class Bundle:
    version: int
    manifest: dict[str, Any]
    arrays: dict[str, np.ndarray]


def write_bundle(
    path: Path, kind: str, version: int, manifest: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    """Write a bundle whose bytes depend on its contents alone. Text goes in the manifest, not in arrays."""
    header = {"kind": kind, "format_version": version, **manifest}
    members = {MANIFEST: json.dumps(header, indent=1, ensure_ascii=False, allow_nan=False).encode()}
    for name in sorted(arrays):
        stream = BytesIO()
        npy.write_array(stream, np.asarray(arrays[name], order="C"), version=(1, 0), allow_pickle=False)
        members[f"{name}.npy"] = stream.getvalue()
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def read_bundle(path: Path, kind: str, newest_version: int = 1) -> Bundle:
    """Read a bundle of this kind. Sizes are checked before anything is unpacked, and nothing is unpickled."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_contents(archive)
            manifest = json.loads(_unpack(archive, MANIFEST))
            if not isinstance(manifest, dict) or manifest.pop("kind", None) != kind:
                raise ValueError(f"its {MANIFEST} describes something else")
            version = manifest.pop("format_version", None)
            if not isinstance(version, int):
                raise ValueError(f"its {MANIFEST} gives no format version")
            if version > newest_version:
                raise ValueError(f"it has format {version}, from a newer radiogenomics. Upgrade to open it")
            arrays = {
                name.removesuffix(".npy"): _decode_array(name, _unpack(archive, name))
                for name in archive.namelist()
                if name.endswith(".npy")
            }
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be read as a {kind} file: {error}.") from error
    return Bundle(version, manifest, arrays)


def _check_contents(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if len(members) > MAX_MEMBERS:
        raise ValueError(f"it holds {len(members):,} files, and the limit is {MAX_MEMBERS:,}")
    if sum(member.file_size for member in members) > MAX_UNPACKED_MB << 20:
        raise ValueError(f"it unpacks to more than the limit of {MAX_UNPACKED_MB} MB")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise ValueError("it is compressed by a method other than deflate")
    if MANIFEST not in archive.namelist():
        raise ValueError(f"it has no {MANIFEST}")
    if archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_MB << 20:
        raise ValueError(f"its {MANIFEST} is over the limit of {MAX_MANIFEST_MB} MB")


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        # An unbounded read would inflate everything before it noticed an understated size.
        return member.read(archive.getinfo(name).file_size)


def _decode_array(name: str, content: bytes) -> np.ndarray:
    stream = BytesIO(content)
    if npy.read_magic(stream) != (1, 0):
        raise ValueError(f"{name} is not a version 1.0 .npy file")
    shape, _, dtype = npy.read_array_header_1_0(stream)
    if dtype.kind not in "biuf":
        raise ValueError(f"{name} holds {dtype}, not plain numbers")
    if math.prod(shape) * dtype.itemsize != len(content) - stream.tell():
        raise ValueError(f"{name} is not of the size that it claims")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)
