"""Write the feature dictionary from the catalogue that the columns come from.

python -m pipelines.feature_dictionary > docs/features.md
"""

from collections.abc import Iterable

from radiogenomics.core.regions import ATLAS_REGIONS, REGIONS
from radiogenomics.core.sequences import KINDS, MAPS, SEQUENCES
from radiogenomics.features.case import PARTS, RATIOS
from radiogenomics.features.families import FAMILIES
from radiogenomics.features.location import DISTANCE_REGIONS, NEAREST_VOXELS, SHARE_REGIONS
from radiogenomics.features.surgical.catalogue import COLUMNS as SURGICAL

SETS = {"paper": "paper", "full": "full", "local": "`local_intensity`"}
_COUNTED = "p(i, j) is the share of the n {} that have grey level i and {} j"
# Title, column pattern, pyradiomics' class, and the symbols of the formulas.
SECTIONS = {
    "shape": (
        "Shape",
        "shape_REGION",
        "shape",
        "A and V are the area and volume of the marching-cubes mesh. λ₁ ≥ λ₂ ≥ λ₃ are the eigenvalues of the "
        "sample covariance of the voxel centres.",
    ),
    "shape2d": (
        "Shape on one slice",
        "shape2d_REGION",
        "shape2D",
        "Every region is measured on the axial slice with the largest tumour core, or the largest whole "
        "tumour if there is no core. λ₁ ≥ λ₂ are the eigenvalues of the covariance of the pixel centres.",
    ),
    "intensity": (
        "Intensity",
        "intensity_REGION_IMAGE",
        "firstorder",
        "x and y are intensities. P10 is their 10th percentile, interpolated linearly.",
    ),
    "histogram": (
        "Five-bin histogram",
        "histogram_REGION_IMAGE",
        "",
        "The edges are in percent of the image's median in brain outside the tumour. A bin holds its lower "
        "edge, and the outer bins are open.",
    ),
    "edge": (
        "Edge sharpness",
        "edge_REGION_IMAGE",
        "",
        "Faces on the brain's surface are left out, as are those where the image is unknown.",
    ),
    "glcm": (
        "Co-occurrence",
        "glcm_REGION_IMAGE",
        "glcm",
        "p(i, j) is the share of neighbouring pairs with grey levels i and j, made symmetric. "
        "k = abs(i - j), G is the highest level, and H is entropy in bits. Features are averaged over the "
        "13 directions.",
    ),
    "levels": (
        "Grey level statistics",
        "levels_REGION_IMAGE",
        "firstorder",
        "IBSI's intensity histogram family. x is a voxel's grey level, n(i) counts level i, "
        "and p = n(i) / N.",
    ),
    "ivh": ("Intensity-volume histogram", "ivh_REGION_IMAGE", "", "Measured on the grey levels."),
    "glrlm": (
        "Run length",
        "glrlm_REGION_IMAGE",
        "glrlm",
        _COUNTED.format("runs", "length") + ". Features are averaged over the 13 directions.",
    ),
    "glszm": (
        "Size zone",
        "glszm_REGION_IMAGE",
        "glszm",
        _COUNTED.format("zones", "voxel count") + ". A zone is 26-connected.",
    ),
    "gldzm": (
        "Distance zone",
        "gldzm_REGION_IMAGE",
        "",
        _COUNTED.format("zones", "depth") + ": the fewest steps across faces that lead out of the region.",
    ),
    "gldm": (
        "Dependence",
        "gldm_REGION_IMAGE",
        "gldm",
        _COUNTED.format("voxels", "dependence") + ": one plus the neighbours, of 26, with the same level. "
        "IBSI calls this matrix NGLDM.",
    ),
    "ngtdm": (
        "Neighbourhood grey tone difference",
        "ngtdm_REGION_IMAGE",
        "ngtdm",
        "p(i) is the share of voxels with grey level i, and s(i) sums their absolute differences from the "
        "mean of their neighbours in the region. L levels occur.",
    ),
}


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """A Markdown table, without the columns that are empty throughout."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    lines = ["| " + " | ".join(cells) + " |" for cells in zip(*columns, strict=True)]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]])


def family_section(family: str) -> list[str]:
    title, pattern, their_class, symbols = SECTIONS[family]
    rows = [
        (f"`{m.name}`", SETS[m.tier], m.formula, m.unit, m.ibsi, m.pyradiomics, m.difference)
        for m in FAMILIES[family].measures
    ]
    header = (
        "Measure",
        "Set",
        "Formula",
        "Unit",
        "IBSI",
        f"pyradiomics `{their_class}`",
        "How pyradiomics differs",
    )
    parts = [f"## {title}", f"`{pattern}_MEASURE`. {symbols}", table(header, rows)]
    if family == "histogram":
        edges = [(name, ", ".join(map(str, kind.histogram_edges))) for name, kind in KINDS.items()]
        parts.append(table(("Image", "Edges"), edges))
    return parts


def dictionary() -> str:
    header = ("Column", "Unit", "Definition")
    whole_case = [
        ("`volume_PART_ml`", "ml", f"voxels in the stored mask times their volume. PART is {listed(PARTS)}"),
        ("`volume_A_over_B`", "", "ratios: " + listed(f"{a}_over_{b}" for a, b in RATIOS)),
        (
            "`location_REGION_PLACE_pct`",
            "%",
            f"share of {listed(SHARE_REGIONS)} in each of {listed(ATLAS_REGIONS)}",
        ),
        (
            "`location_REGION_ventricle_mm`",
            "mm",
            f"for {listed(DISTANCE_REGIONS)}: at each voxel, add the distances to the region and to the "
            f"patient's ventricles, then average the {NEAREST_VOXELS} smallest sums. Contact gives one voxel",
        ),
    ]
    parts = [
        "# Feature dictionary",
        "<!-- Generated: python -m pipelines.feature_dictionary > docs/features.md -->",
        "The columns of `features.csv`. [Radiomics](radiomics.md) covers the settings, the maps and the "
        "agreement with other programs.",
        table(
            ("Term", "Meaning"),
            [
                ("REGION", f"{listed(REGIONS)}. TC is ET + NET, and WT is TC + ED"),
                ("IMAGE", f"{listed(SEQUENCES)}, and those of {listed(MAPS)} that a case has"),
                ("Set", "`paper` is the default. `--features full` keeps those columns and adds `full`"),
                ("I", "the image's unit: normal brain is 100 in a sequence, and a map keeps its own"),
                ("N", "the number of voxels in the region"),
                ("IBSI", "the code given by the Image Biomarker Standardisation Initiative"),
            ],
        ),
        "## Volume and location",
        table(header, whole_case),
        *(part for family in SECTIONS for part in family_section(family)),
        "## Surgical planning",
        "[Surgical planning](surgical-planning.md) gives the limits of these measures.",
        table(header, [(f"`{name}`", unit, text) for name, unit, text in SURGICAL]),
    ]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(dictionary())
