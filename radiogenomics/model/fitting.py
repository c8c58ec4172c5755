"""Everything that is learnt from one set of training patients, in one call that sees no one else."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from radiogenomics.core.settings import ModelSettings
from radiogenomics.model.cohort import Cohort, stratified_group_folds
from radiogenomics.model.learners import InnerFold, Learner, Learnt
from radiogenomics.model.location import LocationAtlas, build_atlas, fold_features
from radiogenomics.model.preparation import Preparation, Scaler, impute, prepare
from radiogenomics.model.targets import Target


@dataclass(frozen=True)
class FittedModel:
    """Its design matrix is the cohort's features, followed by L1 to L4 if it has an atlas."""

    preparation: Preparation
    atlas: LocationAtlas | None
    atlas_scaler: Scaler | None
    learnt: Learnt

    @property
    def used_features(self) -> np.ndarray:
        used = self.learnt.scorer.used
        return used[used < len(self.preparation.usable)]

    @property
    def uses_atlas(self) -> bool:
        return len(self.used_features) < len(self.learnt.scorer.used)

    def design(self, cohort: Cohort) -> np.ndarray:
        design = self.preparation.apply(cohort)
        if self.atlas is None or self.atlas_scaler is None:
            return design
        return np.hstack([design, self.atlas_scaler.apply(self.location_features(cohort))])

    def location_features(self, cohort: Cohort) -> np.ndarray:
        if self.atlas is None:
            return np.empty((len(cohort), 0))
        if cohort.cores is None:
            return np.full((len(cohort), 4 * len(self.atlas.sizes)), np.nan)
        return self.atlas.features(cohort.cores)

    def scores(self, cohort: Cohort) -> np.ndarray:
        return self.learnt.scorer.scores(self.design(cohort))

    def held_out_scores(self, cohort: Cohort, training: Cohort, rng: np.random.Generator) -> np.ndarray:
        """Scores for validation, where a row with gaps must count too, and is filled as in training."""
        return self.scores(impute(cohort, training, self.preparation.usable, rng))


def fit_model(
    cohort: Cohort, target: Target, learner: Learner, settings: ModelSettings, rng: np.random.Generator
) -> FittedModel:
    """No stratum of the target may be absent."""
    labels, values = target.strata, target.values
    preparation, standard = prepare(cohort, labels, settings, rng)
    cores = cohort.cores if settings.location_atlases else None

    def design_from(train: np.ndarray) -> tuple[np.ndarray, Scaler | None]:
        # The atlases are made of labels, so each inner fold needs its own.
        if cores is None:
            return standard, None
        location = fold_features(cores, labels, train)
        scaler = Scaler.fit(location[train])
        return np.hstack([standard, scaler.apply(location)]), scaler

    def inner_folds() -> Iterator[InnerFold]:
        for train, test in stratified_group_folds(cohort.patients, labels, settings.inner_folds, rng):
            design, _ = design_from(train)
            yield InnerFold(design[train], values[train], design[test], values[test])

    design, atlas_scaler = design_from(np.arange(len(cohort)))
    learnt = learner.learn(design, values, inner_folds(), settings, int(rng.integers(2**31)))
    return FittedModel(preparation, build_atlas(cores, labels) if cores else None, atlas_scaler, learnt)
