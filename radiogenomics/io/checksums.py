"""Digests of inputs and settings."""

import hashlib
import json
from pathlib import Path
from typing import Any


def checksum(*paths: Path) -> str:
    """A file's SHA-256. For several files, a digest that ignores their names and order."""
    digests = []
    for path in paths:
        with path.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return digests[0] if len(digests) == 1 else fingerprint(sorted(digests))


def fingerprint(value: Any) -> str:
    """A short digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
