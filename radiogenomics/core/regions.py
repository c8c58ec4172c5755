"""The names of sequences, tumour regions and atlas regions."""

SEQUENCES = ("T1", "T1Gd", "T2", "FLAIR")
# The first of these that a case has is the one that the others are aligned to.
ANCHOR_ORDER = ("T1Gd", "T1", "FLAIR", "T2")
# Quantitative maps keep their units: they are aligned but never corrected or matched.
DIFFUSION_MAPS = ("FA", "MD", "ADC", "TR", "AD", "RD")
PERFUSION_MAPS = ("rCBV", "PH", "PSR")
MAPS = DIFFUSION_MAPS + PERFUSION_MAPS
TIME_SERIES = ("DWI", "DSC")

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
