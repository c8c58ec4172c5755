"""Columns' names in a reader's words."""

from radiogenomics.features.surgical.catalogue import OWN

REGION_TITLES = {"TC": "Core", "WT": "Whole tumour"}
SIDES = {-1: "left", 0: "both", 1: "right"}
_AREAS = {
    "motor": "Sensorimotor",
    "language_frontal": "Language, Broca",
    "language_temporal": "Language, Wernicke",
    "visual": "Visual",
}
_LOBES = {"basal_ganglia": "Deep nuclei", "cc_fornix": "Callosum, fornix"}


def area_title(name: str) -> str:
    return _AREAS.get(name) or name.removeprefix(OWN).replace("_", " ")


def lobe_title(name: str) -> str:
    return _LOBES.get(name, name.capitalize())
