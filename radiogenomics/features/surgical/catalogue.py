"""The surgical columns. docs/surgical-planning.md gives their limits."""

REGIONS = ("TC", "WT")
# An area's label in the packaged map is its position here, counted from one.
AREAS = {
    "motor": "sensorimotor cortex",
    "language_frontal": "left frontal language cortex (Broca)",
    "language_temporal": "left temporal language cortex (Wernicke)",
    "visual": "early visual cortex",
}
OWN = "atlas_"  # starts the name of a region of a user's atlas
SHIFT = "surgical_brain_midline_shift_mm"

MEASURES = (
    ("diameter_mm", "mm", "the longest line that lies within the region on one axial slice"),
    ("perpendicular_mm", "mm", "the longest such line that crosses it at a right angle"),
    ("diameter_product_mm2", "mm²", "the product of those two"),
    ("side", "", "-1 left, 1 right, 0 if neither hemisphere holds two thirds"),
    ("left_pct", "%", "share left of the midline"),
    ("contralateral_ml", "ml", "volume in the hemisphere that holds less"),
    ("crosses_midline", "", "1 if 0.1 ml or more lies over 3 mm from the midline on each side, else 0"),
    *((f"centre_{axis}_mm", "mm", f"{axis} of the centroid in the atlas (MNI)") for axis in "xyz"),
    ("foci", "", "separate pieces of 0.1 ml or more; at least one"),
    ("largest_focus_pct", "%", "share of the largest"),
    ("foci_gap_mm", "mm", "the widest gap that must be crossed to link all foci; 0 for one focus"),
    ("depth_mm", "mm", "least distance to the brain's outer surface"),
    ("ventricle_mm", "mm", "least distance to the ventricles"),
    ("ventricle_contact", "", "1 if that is 2 mm or less, else 0"),
    *(
        measure
        for name, title in AREAS.items()
        for measure in (
            (f"{name}_mm", "mm", f"least distance to the atlas's {title}"),
            (f"{name}_ml", "ml", f"overlap with the atlas's {title}"),
        )
    ),
)
# Column, unit and definition.
COLUMNS = [
    *((f"surgical_{region}_{name}", unit, text) for region in REGIONS for name, unit, text in MEASURES),
    (SHIFT, "mm", "largest distance of the midline between the ventricles from the plane of the falx's rim"),
]
