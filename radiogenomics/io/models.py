"""model.zip."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from radiogenomics.core.errors import InputError
from radiogenomics.core.prediction import QUANTILES
from radiogenomics.io.bundle import Bundle, read_bundle, write_bundle
from radiogenomics.io.files import ASSETS
from radiogenomics.io.results.layout import MODEL_FILE
from radiogenomics.model.applicability import ApplicabilityDomain
from radiogenomics.model.fitting import FittedModel
from radiogenomics.model.learners import Learnt
from radiogenomics.model.location import LocationAtlas
from radiogenomics.model.preparation import Preparation, Scaler
from radiogenomics.model.scorers import EstimatorScorer, ForestScorer, LinearScorer
from radiogenomics.model.trained import ModelCard, TrainedModel
from radiogenomics.stats.calibration import Calibration
from radiogenomics.stats.site_effects import SiteEffects

MODEL_FORMAT = 1
PACKAGED_MODELS = {"idh": ASSETS / "models" / "idh.zip"}


def write_model(path: Path, model: TrainedModel) -> None:
    fitted = model.fitted
    if isinstance(fitted.learnt.scorer, EstimatorScorer):
        raise InputError("A model with your own classifier cannot be saved: model.zip holds no pickles.")
    parts = {
        "scaler": fitted.preparation.scaler,
        "combat": fitted.preparation.site_effects,
        "atlas": fitted.atlas,
        "atlas_scaler": fitted.atlas_scaler,
        "forest" if isinstance(fitted.learnt.scorer, ForestScorer) else "linear": fitted.learnt.scorer,
        "calibration": model.calibration,
        "familiarity": model.familiarity,
    }
    arrays = {"quantiles": model.quantiles}
    others: dict[str, Any] = {}
    for part, content in parts.items():
        for field in fields(content) if content else ():
            value = getattr(content, field.name)
            (arrays if isinstance(value, np.ndarray) else others)[f"{part}/{field.name}"] = value
    manifest = {
        "card": model.card.model_dump(mode="json"),
        "leading": fitted.learnt.leading,
        "costs": fitted.learnt.costs,
        "values": others,
        "features": model.features,
    }
    write_bundle(path, "model", MODEL_FORMAT, manifest, arrays)


def find_model(name: Path | str) -> Path:
    """A model.zip, the folder that train wrote it to, or the name of a packaged model."""
    path = Path(name) / MODEL_FILE if Path(name).is_dir() else Path(name)
    packaged = PACKAGED_MODELS.get(str(name).casefold())
    if packaged is None and not path.is_file():
        raise InputError(
            f"There is no model at {path}. Give a model.zip, or one of: {', '.join(PACKAGED_MODELS)}."
        )
    return packaged or path


def read_model(path: Path) -> TrainedModel:
    bundle = read_bundle(path, "model", MODEL_FORMAT)
    try:
        model = _assemble(bundle)
        _check(model)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: its parts do not fit together ({error}).") from error
    return model


def _assemble(bundle: Bundle) -> TrainedModel:
    manifest = bundle.manifest
    stored = manifest["values"] | bundle.arrays

    def part(name: str, kind: type) -> Any:
        return kind(**{field.name: stored[f"{name}/{field.name}"] for field in fields(kind)})

    def has(name: str) -> bool:
        return any(key.startswith(f"{name}/") for key in stored)

    scorer = part("forest", ForestScorer) if has("forest") else part("linear", LinearScorer)
    fitted = FittedModel(
        Preparation(part("scaler", Scaler), part("combat", SiteEffects) if has("combat") else None),
        part("atlas", LocationAtlas) if has("atlas") else None,
        part("atlas_scaler", Scaler) if has("atlas") else None,
        Learnt(scorer, manifest["leading"], manifest["costs"]),
    )
    return TrainedModel(
        ModelCard.model_validate(manifest["card"]),
        tuple(map(str, manifest["features"])),
        fitted,
        part("calibration", Calibration),
        part("familiarity", ApplicabilityDomain),
        stored["quantiles"],
    )


def _check(model: TrainedModel) -> None:
    """Shapes must agree before compiled code, which checks no bounds, is handed them."""
    fitted, scorer, effects = model.fitted, model.fitted.learnt.scorer, model.fitted.preparation.site_effects
    classes, features, columns = len(model.card.classes), len(model.features), len(model.design_names)
    shapes: list[tuple[Any, tuple[int, ...]]] = [
        (model.calibration.offsets, (classes,)),
        (model.quantiles, (len(scorer.used), classes, len(QUANTILES))),
        *((array, (features,)) for array in vars(fitted.preparation.scaler).values()),
    ]
    if effects:
        shapes += [(array, (len(effects.sites), features)) for array in (effects.factor, effects.offset)]
    if fitted.atlas:
        frequency = fitted.atlas.frequency
        shapes += [(frequency, (*frequency.shape[:3], classes)), (fitted.atlas.sizes, (classes,))]
        shapes += [(array, (4 * classes,)) for array in vars(fitted.atlas_scaler).values()]
    if isinstance(scorer, LinearScorer):
        shapes += [(scorer.weights, (classes, columns)), (scorer.offsets, (classes,))]
    elif isinstance(scorer, ForestScorer):
        nodes = len(scorer.feature)
        shapes += [
            (scorer.threshold, (nodes,)),
            (scorer.children, (nodes, 2)),
            (scorer.shares, (nodes, classes)),
        ]
        _check_indices(scorer.roots, 0, nodes)
        _check_indices(scorer.feature, 0, columns)
        _check_indices(scorer.children, np.arange(nodes)[:, None], nodes)
    for array, shape in shapes:
        if not isinstance(array, np.ndarray) or array.shape != shape:
            raise ValueError(f"an array of shape {np.shape(array)} should have shape {shape}")
    if not np.isfinite(
        [model.calibration.slope, model.calibration.threshold, *vars(model.familiarity).values()]
    ).all():
        raise ValueError("a limit is not a number")


def _check_indices(indices: np.ndarray, lowest: int | np.ndarray, count: int) -> None:
    if indices.dtype.kind != "i" or not indices.size or (indices < lowest).any() or (indices >= count).any():
        raise ValueError("a tree points backward or outside the forest")
