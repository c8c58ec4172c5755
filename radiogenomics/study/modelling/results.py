"""What train and predict both write."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from radiogenomics.cohort.extraction import is_extraction
from radiogenomics.cohort.source import FeatureSource
from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.io.files import checksum
from radiogenomics.model.trained import ModelCard
from radiogenomics.study.folder.owner import ResultFolder
from radiogenomics.study.stages.versions import corrects_leakage

# The settings that decide a case's features.
IMAGE_SECTIONS = ("preprocess", "engines", "segment", "features")


def check_features(folder: ResultFolder, source: FeatureSource) -> None:
    """Refuse a folder that holds other features than these."""
    if is_extraction(folder.path) and not source.lies_in(folder.path):
        raise InputError(
            f"{folder.path} holds other features, whose record would be lost. Choose another --out."
        )


def leakage_notes(source: FeatureSource) -> list[str]:
    """A warning for a folder whose rCBV was computed without leakage correction."""
    extraction = source.extraction
    if (
        not extraction
        or not extraction.has_dsc
        or corrects_leakage(extraction.record.get("features_fingerprint", ""))
    ):
        return []
    return [
        f"The rCBV in {extraction.folder.name} is not corrected for leakage. Run extract again, then "
        "retrain: a model of these features cannot call DSC series that this version measures."
    ]


def with_image_settings(settings: Settings, source: FeatureSource) -> Settings:
    """The settings that describe a result are those that its features were really made with."""
    if source.extraction is None:
        return settings
    made_with = source.extraction.settings
    return settings.model_copy(update={name: getattr(made_with, name) for name in ("cases", *IMAGE_SECTIONS)})


def marked(table: pd.DataFrame, card: ModelCard, source: FeatureSource) -> pd.DataFrame:
    return table.assign(synthetic=True) if card.synthetic or source.synthetic else table


def provenance(source: FeatureSource, inputs: Mapping[str, Path]) -> dict[str, Any]:
    """What is recorded of a model or of calls: how the features were made, and the inputs' checksums."""
    extraction = source.extraction
    checksums = {"features": source.checksum} | {role: checksum(path) for role, path in inputs.items()}
    made_from = extraction.sources if extraction else {"features": checksums["features"]}
    return {"made_from": made_from, **(extraction.own_record if extraction else {}), "inputs": checksums}
