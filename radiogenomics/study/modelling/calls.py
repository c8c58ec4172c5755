"""A finished model as users hold it, and its calls on a table or an extract folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from radiogenomics.cohort.source import FeatureSource, Labelling, read_source
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.prediction import Prediction
from radiogenomics.io.config import settings_from
from radiogenomics.io.models import find_model, read_model, write_model
from radiogenomics.model.cohort import Cohort
from radiogenomics.model.trained import ModelCard, TrainedModel
from radiogenomics.options import Numbers
from radiogenomics.preprocess.perfusion import PERFUSION_MAPS
from radiogenomics.study.modelling.results import marked
from radiogenomics.study.stages.versions import without_dsc


@dataclass(frozen=True)
class Model:
    """A finished model, from `train` or `load_model`.

    Attributes
    ----------
    card : ModelCard
        Its target, classes, verdict and settings.
    path : Path or None
        The model.zip that it was read from or written to.

    Examples
    --------
    >>> rg.load_model("idh").card.classes
    ['Mutant', 'WT']
    """

    trained: TrainedModel = field(repr=False)
    path: Path | None = None

    @property
    def card(self) -> ModelCard:
        return self.trained.card

    @property
    def name(self) -> str:
        return str(self.path or "the model")

    def predict(
        self,
        features: pd.DataFrame | Path | str,
        *,
        site_column: str | None = None,
        decimal: str | None = None,
    ) -> pd.DataFrame:
        """The rows of predictions.csv for these cases. It writes nothing.

        Parameters
        ----------
        features : DataFrame or path
            Indexed by case, or with a `case_id` column; or a table's path, or an extract folder.
        site_column : str
            Its column of hospitals, for a model that was trained with ComBat.
        decimal : str
            `point` or `comma`, for a table whose numbers leave their decimal mark open.

        Returns
        -------
        DataFrame
            `case_id`, `predicted`, `confident`, each class's score and probability, and the notes.

        Examples
        --------
        >>> features = rg.measure_case(*rg.example_patient()).to_frame("P01").T
        >>> rg.load_model("idh").predict(features)["case_id"].tolist()
        ['P01']
        """
        settings = settings_from({"decimal": decimal}, Numbers)
        source = read_source(features, Labelling(site_column=site_column, decimal=settings.decimal))
        check_provenance(self, source)
        return calls_table(call_cases(self.trained, source, source.sites), self.card, source)

    def save(self, path: Path | str) -> None:
        """Write the model as JSON and plain arrays, for `load_model` and the `predict` command.

        Parameters
        ----------
        path : path
            The file, such as model.zip. One that is there is replaced only if it is a model.

        Examples
        --------
        >>> rg.load_model("idh").save("copy.zip")
        """
        if os.path.lexists(path):
            read_model(Path(path))
        write_model(Path(path), self.trained)


def load_model(path: Path | str) -> Model:
    """A saved model. Opening one runs no code.

    Parameters
    ----------
    path : path
        A model.zip, the folder that `train` wrote it to, or "idh" for the packaged model.

    Returns
    -------
    Model

    Examples
    --------
    >>> rg.load_model("idh").card.validated
    True
    """
    return Model(read_model(file := find_model(path)), file)


def check_provenance(model: Model, source: FeatureSource) -> list[str]:
    """Refuse features that were made another way. Where that cannot be known, say so."""
    trained, card = model.trained, model.card
    made_with = source.extraction.record.get("features_fingerprint") if source.extraction else None
    if (
        made_with
        and card.features_fingerprint
        and without_dsc(made_with) != without_dsc(card.features_fingerprint)
    ):
        raise InputError(
            f"{source.path} was made with other settings or another version than the features of "
            f"{model.name}. Give predict the MRI itself, which it extracts with its settings, or retrain."
        )
    if made_with and source.extraction and source.extraction.has_dsc:
        check_perfusion(model, made_with, source.path)
    absent = [name for name in trained.needs if name not in source.features.columns]
    if absent and not (made_with and (card.features_fingerprint or card.portable)):
        raise InputError(f"{source.path} has no numeric column {some(absent)}, which {model.name} uses.")
    if trained.fitted.uses_atlas and source.extraction is None:
        raise InputError(
            f"{model.name} uses L1 to L4, which a table cannot give. Give the extract folder or the MRI."
        )
    if card.portable or without_dsc(made_with) == without_dsc(card.features_fingerprint):
        return []
    return [
        "A table keeps no record of how it was made. These calls hold only if it was as the model's were."
    ]


def check_perfusion(model: Model, made_with: str, cases: Path) -> None:
    """Refuse features of DSC series, made under this fingerprint, if the model's were made another way."""
    learnt_with = model.card.features_fingerprint
    has_perfusion = any(set(name.split("_")) & set(PERFUSION_MAPS) for name in model.trained.features)
    if has_perfusion and learnt_with not in (None, made_with):
        raise InputError(
            f"{model.name} has perfusion features, and the DSC series of {cases} are measured by another "
            "version: since 0.1.0, rCBV is corrected for leakage. Run extract again on whichever cohort is "
            "older. If that is the training cohort, retrain: radiogenomics train FOLDER --labels TABLE "
            "--target COLUMN --out FOLDER"
        )


def call_cases(trained: TrainedModel, source: FeatureSource, sites: dict[str, str]) -> list[Prediction]:
    extraction, features = source.extraction, source.features
    obstacles = (
        {case: why for case, why in extraction.left_out.items() if case not in extraction.usable}
        if extraction
        else {}
    )
    rejected = set(extraction.cases.index[extraction.cases["decision"] == "reject"]) if extraction else set()
    uncalled = rejected | set(extraction.remasked if extraction else ())
    case_ids = [case for case in features.index if case not in uncalled]
    calls = {}
    if case_ids:
        cores = source.cores(case_ids) if trained.fitted.uses_atlas else None
        places = [sites.get(case, "") for case in case_ids]
        cohort = Cohort.of(list(features.columns), features.loc[case_ids].to_numpy(), None, places, cores)
        doubts = {case: f"The case {why.removesuffix('.')}." for case, why in obstacles.items()}
        if source.synthetic:
            doubts = dict.fromkeys(case_ids, "The case is synthetic.") | doubts
        calls = dict(zip(case_ids, trained.predict(cohort, case_ids, doubts), strict=True))
    return [calls.get(case) or trained.no_call(case, obstacles[case]) for case in source.case_ids]


def calls_table(predictions: Sequence[Prediction], card: ModelCard, source: FeatureSource) -> pd.DataFrame:
    def row(call: Prediction) -> dict[str, Any]:
        return {
            "case_id": call.case_id,
            "predicted": call.predicted,
            "confident": call.confident,
            **{f"score_{name}": call.scores.get(name, np.nan) for name in card.classes},
            **{f"probability_{name}": call.probabilities.get(name, np.nan) for name in card.classes},
            "model_validated": call.validated,
            "prediction_set": "|".join(call.prediction_set),
            "unlike_training": call.unlike_training,
            "notes": " ".join(call.notes),
        }

    return marked(pd.DataFrame(map(row, predictions)), card, source)
