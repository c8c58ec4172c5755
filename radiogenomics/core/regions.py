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
_LABELS = {"NET": NET, "TC": NET, "ED": ED, "ET": ET, "none": CAVITY}
WITHOUT_ENHANCEMENT = ("ED", "TC", "WT")
SCHEMES = {
    "brats": "1=NET,2=ED,4=ET",
    "brats2023": "1=NET,2=ED,3=ET",
    "brats2024": "1=NET,2=ED,3=ET,4=none",
    "decathlon": "1=ED,2=NET,3=ET",
    "hdglio": "1=ED,2=ET",
    "brats2013": "1=NET,2=ED,3=NET,4=ET",
    "bratsped": "1=ET,2=NET,3=NET,4=ED",  # 3 is a cyst
}
_SYNONYMS = {
    **dict.fromkeys((f"brats{year}" for year in range(2012, 2017)), "brats2013"),
    **dict.fromkeys((f"brats{year}" for year in range(2017, 2023)), "brats"),
    "msd": "decathlon",
    **dict.fromkeys(("bratspeds", "bratsped2024", "bratspeds2024"), "bratsped"),
}


def scheme_name(text: str) -> str:
    """A scheme's standard spelling. Raises ValueError unless it is a known name or a list of labels."""
    name = re.sub(r"[\s_-]", "", text).lower()
    name = _SYNONYMS.get(name, name)
    if name in SCHEMES or name == BINARY:
        return name
    if re.fullmatch(r"([1-9]\d*=(net|ed|et|tc|none),)+", f"{name},"):
        return name.upper().replace("NONE", "none")
    raise ValueError(f"expected one of {', '.join([*SCHEMES, BINARY])}, or a list such as 1=ED,2=NET,3=ET")


def scheme_regions(name: str) -> dict[int, str]:
    """From a scheme's values to the regions that they mark."""
    pairs = (pair.split("=") for pair in SCHEMES.get(name, name).split(","))
    return {int(value): region for value, region in pairs}


def scheme_labels(name: str) -> dict[int, int]:
    """From a scheme's values to ours."""
    return {value: _LABELS[region] for value, region in scheme_regions(name).items()}


def scheme_with(regions: dict[int, str]) -> str:
    """The first published scheme that gives these values these meanings, or else the list of them."""
    spelt = ",".join(f"{value}={region}" for value, region in sorted(regions.items()))
    return next((name for name in SCHEMES if regions.items() <= scheme_regions(name).items()), spelt)


def defined_regions(scheme: str) -> tuple[str, ...]:
    """The regions that a scheme can tell apart. The others are undefined in its masks, not empty."""
    marked = set() if scheme == BINARY else set(scheme_regions(scheme).values())
    if "ET" in marked:
        return tuple(REGIONS) if marked & {"NET", "TC"} else ("ET", "ED", "WT")
    return ("WT",) if not marked else WITHOUT_ENHANCEMENT if "TC" in marked else tuple(REGIONS)
