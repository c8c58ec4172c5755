"""Medical Segmentation Decathlon and nnU-Net data sets, which a dataset.json describes."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from radiogenomics.core.errors import InputError
from radiogenomics.core.regions import BINARY, SCHEMES
from radiogenomics.io import limits
from radiogenomics.io.sources.choice import Candidate, Draft
from radiogenomics.io.sources.files import Unused, image_stem
from radiogenomics.io.sources.vocabulary import MASK, NO_TUMOUR, RESECTION, role_of, structure_named, words

_FOLDER = re.compile(r"(images|labels)(T[rs]|Val)?")
_CHANNEL_FILE = re.compile(r"(.+)_(\d{4})")
# What is left of each structure once those inside it are painted.
_INNERMOST = {
    "WT": "ED",
    "ED": "ED",
    "TC": "NET",
    "NET": "NET",
    "ET": "ET",
    RESECTION: "none",
    NO_TUMOUR: "none",
}


def description_of(path: Path) -> Path | None:
    """The dataset.json that an image belongs to."""
    description = path.parent.parent / "dataset.json"
    return description if _FOLDER.fullmatch(path.parent.name) and description.is_file() else None


def find_decathlon(description: Path, images: Iterable[Path], unused: Unused) -> list[Draft]:
    try:
        content = json.loads(description.read_text(encoding="utf-8-sig"))
        channels = content.get("channel_names") or content["modality"]
        roles = {int(number): role_of(words(name, outline=False)) for number, name in channels.items()}
        scheme = _scheme(content.get("labels", {}))
    except (OSError, ValueError, KeyError, AttributeError, TypeError) as error:
        raise InputError(
            f"{description} must be JSON with `channel_names` or `modality`: {error!r}"
        ) from error
    stems = {path: image_stem(path) or "" for path in images}
    # nnU-Net keeps each channel in a file of its own, from _0000 on.
    split = {stem.removesuffix("_0000") for stem in stems.values() if stem.endswith("_0000")}
    drafts: dict[str, Draft] = {}
    for path, case_id in stems.items():
        if path.parent.name.startswith("labels"):
            found = [Candidate(MASK, path)]
        elif (match := _CHANNEL_FILE.fullmatch(case_id)) and match[1] in split:
            case_id, role = match[1], roles.get(int(match[2]))
            found = [Candidate(role, path)] if role else []
        else:
            stacked = len(roles) > 1
            found = [
                Candidate(role, path, channel=n if stacked else None) for n, role in roles.items() if role
            ]
        if found:
            drafts.setdefault(case_id, Draft(case_id, label_scheme=scheme)).candidates += found
        else:
            unused[path] = "dataset.json gives its channel a name that is not understood"
    return list(drafts.values())


def predicted_scheme(description: Path) -> str | None:
    """The label scheme of the masks beside this dataset.json; None if its labels are not understood."""
    try:
        content = json.loads(limits.read_within(description, limits.MAX_SIDECAR_BYTES))
        labels, painted = content["labels"], content.get("regions_class_order")
        if painted:  # nnU-Net paints each region that it predicts with this value, in this order
            regions = [name for name in labels if name not in ("background", "ignore")]
            labels = dict(zip(regions, painted, strict=True))
        return _scheme(labels)
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise InputError(f"{description} must be JSON with `labels`: {error!r}") from error


def _scheme(labels: dict[str, Any]) -> str | None:
    """From value: name (Decathlon), name: value, or name: values of nested regions (nnU-Net)."""
    named = [(name, [int(key)]) if key.isdecimal() else (key, name) for key, name in labels.items()]
    named = [(name, values if isinstance(values, list) else [values]) for name, values in named]
    meaning: dict[int, str | None] = {}
    for name, values in sorted(named, key=lambda item: -len(item[1])):  # inner regions overwrite outer ones
        meaning |= dict.fromkeys(map(int, values), _INNERMOST.get(structure_named(name)))
    meaning.pop(0, None)
    if len(meaning) == 1:
        return BINARY
    if not meaning or not all(meaning.values()):
        return None
    spelt = ",".join(f"{value}={region}" for value, region in sorted(meaning.items()))
    return next((name for name, known in SCHEMES.items() if known == spelt), spelt)
