"""Which labels are classes, and when two spellings name the same one."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from radiogenomics.core.cells import is_unknown
from radiogenomics.core.ids import folded, some

_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
# A dash that follows a space and precedes a digit is a minus sign.
_JOINT = re.compile(r"(?<=[^\W_])[\s_-]+(?<!\s-(?=\d))(?=[^\W_])")
_ROMAN = re.compile("[ivx]+")
_SHORT_FORMS = {"wt": "wildtype", "mut": "mutant", "mutated": "mutant", "pos": "positive", "neg": "negative"}
_SHORT_ENDING = re.compile(f"({'|'.join(_SHORT_FORMS)})$")


def class_key(label: str) -> str:
    """Equal for `wild-type`, `Wildtype ` and `WT`, but not for `IDH+` and `IDH-`, or `I-II` and `III`."""
    key, *words = _JOINT.split(folded(label).translate(_DASHES).removesuffix("."))
    for before, word in zip([key, *words], words, strict=False):
        numerals = (before[-1] + word[0]).isdigit() or (_ROMAN.fullmatch(before) and _ROMAN.fullmatch(word))
        key += f" {word}" if numerals else word
    return _SHORT_ENDING.sub(lambda ending: _SHORT_FORMS[ending[0]], key)


def merge_spellings(labels: Iterable[str], preferred: Iterable[str] = ()) -> dict[str, str]:
    """Map each label to its class's spelling: a preferred one, else the commonest."""
    counts = Counter(labels)
    spelling = {class_key(label): label for label in preferred}
    for label in sorted(counts, key=lambda label: (-counts[label], len(label), not label.istitle(), label)):
        spelling.setdefault(class_key(label), label)
    return {label: spelling[class_key(label)] for label in counts}


def class_spellings(cells: Iterable[object], preferred: Iterable[str] = ()) -> dict[str, str]:
    """Map each cell that names a class to the class's spelling. A dash names one only beside a plus."""
    labels, preferred = [cell for cell in cells if isinstance(cell, str)], list(preferred)
    signs = any(re.fullmatch(r"\++|positive", class_key(label)) for label in {*labels, *preferred})
    unknown = {
        label for label in set(labels) if is_unknown(label) and not (signs and class_key(label) == "-")
    }
    return merge_spellings((label for label in labels if label not in unknown), preferred)


def spelling_notes(cells: Iterable[object], spellings: Mapping[str, str]) -> list[str]:
    """Sentences on the cells that `class_spellings` took for no class, or for one of another spelling."""
    labels = [cell for cell in cells if isinstance(cell, str)]
    unknown = [repr(label) for label in labels if label not in spellings]
    merged = [f"{old!r} as {new!r}" for old in sorted(set(labels)) if (new := spellings.get(old, old)) != old]
    return [
        *[f"Taken as missing: {tally(unknown)}."] * bool(unknown),
        *[f"Taken as one class: {some(merged, 10)}."] * bool(merged),
    ]


def tally(labels: Iterable[str]) -> str:
    """Each label and its count, the commonest first: `wild-type 30, mutant 12`."""
    counts = sorted(Counter(labels).items(), key=lambda item: (-item[1], item[0]))
    return some([f"{label} {count}" for label, count in counts], 20)
