"""signature.zip, and the signatures that ship with the package."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.expression.classes import ClassStatistics
from radiogenomics.expression.rules.centroid import CentroidRule, ContrastRule
from radiogenomics.expression.rules.lad import LadRule
from radiogenomics.expression.rules.pam import PamRule
from radiogenomics.expression.rules.rank_knn import RankKnnRule
from radiogenomics.expression.rules.svm import SvmRule
from radiogenomics.expression.signature import GeneSetFeatures, Level, Signature
from radiogenomics.io.bundle import read_bundle, write_bundle
from radiogenomics.io.files import ASSETS

KIND, FORMAT = "signature", 1
BUILT_IN = ("verhaak", "gbm3", "li-og", "ccrcc")
_RULES = {rule.method: rule for rule in (CentroidRule, ContrastRule, LadRule, PamRule, RankKnnRule, SvmRule)}

Arrays = dict[str, np.ndarray]


def signature_path(name: Path | str) -> Path:
    """The file of a built-in signature, of a signature.zip, or of the folder that `fit` wrote one to."""
    if str(name).lower() in BUILT_IN:
        return ASSETS / "expression" / f"{str(name).lower()}.zip"
    path = Path(name) / "signature.zip" if Path(name).is_dir() else Path(name)
    if not path.is_file():
        raise InputError(f"The signature {name} is neither a file nor one of {', '.join(BUILT_IN)}.")
    return path


def write_signature(path: Path, signature: Signature) -> None:
    arrays = {"training": signature.training[["centre", "spread"]].to_numpy()}
    levels = [
        {
            "within": parent,
            "method": level.rule.method,
            "features": level.features,
            "accuracy": level.accuracy,
            "rule": _pack(level.rule, f"rule{number}", arrays),
            "statistics": level.statistics and _pack(level.statistics, f"statistics{number}", arrays),
        }
        for number, (parent, level) in enumerate([(None, signature.top), *signature.second.items()])
    ]
    manifest = {
        "name": signature.name,
        "description": signature.description,
        "holds_training_rows": signature.holds_rows,
        "median_centred": signature.median_centred,
        "on_ratios": signature.on_ratios,
        "features": list(signature.training.index),
        "levels": levels,
        "gene_sets": signature.gene_sets and asdict(signature.gene_sets),
    }
    write_bundle(path, KIND, FORMAT, manifest, arrays)


def read_signature(name: Path | str) -> Signature:
    path = signature_path(name)
    bundle = read_bundle(path, KIND, FORMAT)
    manifest, arrays = bundle.manifest, bundle.arrays
    try:
        levels = {
            entry["within"]: _unpack_level(entry, number, arrays)
            for number, entry in enumerate(manifest["levels"])
        }
        signature = Signature(
            name=str(manifest["name"]),
            top=levels.pop(None),
            training=pd.DataFrame(arrays["training"], manifest["features"], ["centre", "spread"]),
            second=levels,
            gene_sets=GeneSetFeatures(**manifest["gene_sets"]) if manifest["gene_sets"] else None,
            median_centred=bool(manifest["median_centred"]),
            on_ratios=bool(manifest["on_ratios"]),
            description=str(manifest["description"]),
        )
        # Parts that do not fit together show themselves in a trial call.
        signature.call(signature.training[["centre"]].T)
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"{path} is a damaged signature: {type(error).__name__}: {error}.") from error
    return signature


def _pack(part: Any, prefix: str, arrays: Arrays) -> dict[str, Any]:
    """Move a dataclass's arrays into `arrays`, and return its other fields."""
    values = {field.name: getattr(part, field.name) for field in fields(part)}
    arrays |= {f"{prefix}.{name}": value for name, value in values.items() if isinstance(value, np.ndarray)}
    return {name: value for name, value in values.items() if not isinstance(value, np.ndarray)}


def _unpack_level(entry: dict[str, Any], number: int, arrays: Arrays) -> Level:
    def parts(prefix: str) -> dict[str, Any]:
        found = {
            name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)
        }
        if not all(np.isfinite(array).all() for array in found.values()):
            raise ValueError("it holds values that are not numbers")
        return found

    rule = _RULES[entry["method"]](**entry["rule"], **parts(f"rule{number}."))
    statistics = None if entry["statistics"] is None else ClassStatistics(**parts(f"statistics{number}."))
    if statistics and (len(statistics.means), len(statistics.spread)) != (
        len(rule.classes),
        len(entry["features"]),
    ):
        raise ValueError("its class statistics do not fit its rule")
    return Level(list(entry["features"]), rule, statistics, entry["accuracy"] and float(entry["accuracy"]))
