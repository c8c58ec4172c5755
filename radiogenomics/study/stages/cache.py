"""A case's finished stages, kept so that a rerun redoes only what has changed."""

import json
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from radiogenomics.core.quality import Quality
from radiogenomics.io.atomic import replacing

Arrays = dict[str, np.ndarray]


def cached(
    path: Path, staged: Path, key: str, quality: Quality, compute: Callable[[Quality], Arrays]
) -> Arrays:
    """The arrays stored under this key, or else computed and staged. The stage's remarks go to `quality`."""
    try:
        with path.open("rb") as stream, np.load(stream) as stored:
            if stored["key"] == key:
                arrays = {name: stored[name] for name in stored.files}
                quality.update(Quality(**json.loads(arrays["quality"].item())))
                return arrays
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        pass  # An absent or damaged entry is made again.
    own = Quality()
    try:
        arrays = compute(own)
    finally:
        quality.update(own)
    with replacing(staged) as partial:
        np.savez(partial, allow_pickle=False, key=key, quality=json.dumps(asdict(own)), **arrays)
    return arrays
