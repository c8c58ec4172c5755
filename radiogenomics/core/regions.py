"""A tumour's regions, and the label schemes that stand for them in a mask."""

import re

NET, ED, ET = 1, 2, 4
REGIONS = {"ET": (ET,), "NET": (NET,), "ED": (ED,), "TC": (NET, ET), "WT": (NET, ED, ET)}

# A region's label in the atlas is its position here, counted from one.
ATLAS_REGIONS = (
    "frontal",
    "temporal",
    "parietal",
    "occipital",
    "basal_ganglia",
    "cc_fornix",
    "insula",
    "cerebellum",
    "brainstem",
)

# Every sequence is matched to a scale on which the median of normal brain is this value.
REFERENCE_MEDIAN = 100.0


BINARY = "binary"
CAVITY = 0  # a resection cavity is no tumour
_REGIONS = {"NET": NET, "ED": ED, "ET": ET, "NONE": CAVITY}
SCHEMES = {
    "brats": "1=NET,2=ED,4=ET",
    "brats2013": "1=NET,2=ED,3=NET,4=ET",
    "brats2023": "1=NET,2=ED,3=ET",
    "brats2024": "1=NET,2=ED,3=ET,4=none",
    "decathlon": "1=ED,2=NET,3=ET",
}
_SYNONYMS = {
    **dict.fromkeys((f"brats{year}" for year in range(2012, 2017)), "brats2013"),
    **dict.fromkeys((f"brats{year}" for year in range(2017, 2023)), "brats"),
    "msd": "decathlon",
}


def scheme_name(text: str) -> str:
    """A scheme's standard spelling. Raises ValueError unless it is a known name or a list of labels."""
    name = re.sub(r"[\s_-]", "", text).lower()
    name = _SYNONYMS.get(name, name)
    if name in SCHEMES or name == BINARY:
        return name
    if re.fullmatch(r"([1-9]\d*=(net|ed|et|none),)+", f"{name},"):
        return name.upper().replace("NONE", "none")
    raise ValueError(f"expected one of {', '.join([*SCHEMES, BINARY])}, or a list such as 1=ED,2=NET,3=ET")


def scheme_labels(name: str) -> dict[int, int]:
    """From a scheme's values to ours."""
    pairs = (pair.split("=") for pair in SCHEMES.get(name, name).split(","))
    return {int(value): _REGIONS[region.upper()] for value, region in pairs}
