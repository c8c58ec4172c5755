"""What train and predict both write."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.io import layout
from radiogenomics.io.checksums import checksum
from radiogenomics.io.config import RUN_FILE, write_run_file
from radiogenomics.io.extraction import is_extraction
from radiogenomics.study.guards import guard_folder
from radiogenomics.study.modelling.source import FeatureSource

COMPARISONS_FILE = "feature_comparisons.csv"
TRAINED_ON_FILE = f"{layout.PRIVATE}/trained_on.csv"
TRAINING_OUTPUTS = (layout.PREDICTIONS_FILE, COMPARISONS_FILE, TRAINED_ON_FILE, layout.JOIN_FILE)
# The settings that decide a case's features.
IMAGE_SECTIONS = ("preprocess", "segment", "features")


def check_output_folder(out: Path, command: str, source: FeatureSource, inputs: Iterable[Path]) -> None:
    guard_folder(out, command, (source.path, *inputs), TRAINING_OUTPUTS)
    if is_extraction(out) and not (source.extraction and source.extraction.folder.samefile(out)):
        raise InputError(f"{out} holds other features, whose {RUN_FILE} would be lost. Choose another --out.")


def with_image_settings(settings: Settings, source: FeatureSource) -> Settings:
    """The settings that describe a result are those that its features were really made with."""
    if source.extraction is None:
        return settings
    made_with = source.extraction.settings
    return settings.model_copy(update={name: getattr(made_with, name) for name in ("cases", *IMAGE_SECTIONS)})


def class_columns(prefix: str, classes: Sequence[str], values: Any) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"{prefix}_{name}" for name in classes])


def marked(table: pd.DataFrame, synthetic: bool) -> pd.DataFrame:
    return table.assign(synthetic=True) if synthetic else table


def record_run(
    out: Path, settings: Settings, source: FeatureSource, inputs: Mapping[str, Path], added: Mapping[str, Any]
) -> None:
    """Write run.toml. The features' own record is kept, since `out` may be their folder."""
    record = (source.extraction.own_record if source.extraction else {}) | dict(added)
    checksums = {role: checksum(path) for role, path in {"features": source.path, **inputs}.items()}
    write_run_file(out, settings, **record | {"inputs": added.get("inputs", {}) | checksums})
