"""Nested cross-validation. Each piece of work draws from its own seed, so their order changes nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from radiogenomics.core.settings import ModelSettings
from radiogenomics.model.cohort import Cohort, patient_labels, stratified_group_folds
from radiogenomics.model.fitting import FittedModel, fit_model
from radiogenomics.model.learners import Learner
from radiogenomics.model.metrics import Baseline, Performance
from radiogenomics.model.targets import Target
from radiogenomics.stats.performance import interval, patient_weights, resampled_weights
from radiogenomics.stats.permutation import shuffle_labels


class Purpose(IntEnum):
    """Keeps the random streams of one seed apart."""

    FOLDS, FIT, CALIBRATION, SHUFFLE, SHUFFLE_WITHIN_SITE, FINAL, SITE = range(1, 8)


class OuterFold(NamedTuple):
    repeat: int
    number: int
    train: np.ndarray
    test: np.ndarray


class FoldResult(NamedTuple):
    fold: OuterFold
    scores: np.ndarray
    lacking: np.ndarray
    """The test rows that lack a feature which this fold's model uses."""
    leading: list[list[int]]
    calibration: Any = None


@dataclass(frozen=True)
class Scored:
    """Held-out scores, repeats by rows by outputs, for rows whose target is known."""

    target: Target
    patients: np.ndarray
    scores: np.ndarray
    seed: int

    @cached_property
    def resamplings(self) -> np.ndarray:
        return resampled_weights(self.patients, self.target.strata, self.seed)

    @property
    def statistic(self) -> float:
        return float(self.measure(self.target.statistic, patient_weights(self.patients))[0])

    def measure(self, name: str, weights: np.ndarray) -> np.ndarray:
        return self.target.measures[name](self.target.values, self.scores, weights)

    def take(self, rows: np.ndarray) -> Scored:
        return Scored(self.target.take(rows), self.patients[rows], self.scores[:, rows], self.seed)

    def performance(self) -> Performance:
        """Each measure with its interval. One that is undefined is None."""
        found = {name: self.measure(name, self.resamplings) for name in self.target.measures}
        intervals = {name: interval(values) for name, values in found.items() if not np.isnan(values[0])}
        measures = {name: float(values[0]) if name in intervals else None for name, values in found.items()}
        return Performance(len(np.unique(self.patients)), measures, intervals)

    def against(self, scores: np.ndarray, may_win: bool) -> Baseline:
        """A baseline's performance, and whether our lead survives resampling."""
        rival = replace(self, scores=scores)
        ours, theirs = (one.measure(self.target.statistic, self.resamplings) for one in (self, rival))
        lead, bounds = float(ours[0] - theirs[0]), interval(ours - theirs)
        return Baseline(
            **vars(rival.performance()), lead=lead, lead_interval=bounds, beaten=may_win and bounds[0] > 0
        )


@dataclass(frozen=True)
class Experiment:
    cohort: Cohort
    target: Target
    learner: Learner
    settings: ModelSettings
    seed: tuple[int, ...]

    def rng(self, purpose: Purpose, *numbers: int) -> np.random.Generator:
        return np.random.default_rng([*self.seed, purpose, *numbers])

    def outer_folds(self) -> list[OuterFold]:
        rng, settings = self.rng(Purpose.FOLDS), self.settings
        return [
            OuterFold(repeat, number, *split)
            for repeat in range(settings.repeats)
            for number, split in enumerate(
                stratified_group_folds(self.cohort.patients, self.target.strata, settings.folds, rng)
            )
        ]

    def final_model(self) -> FittedModel:
        return fit_model(self.cohort, self.target, self.learner, self.settings, self.rng(Purpose.FINAL))

    def run_fold(self, fold: OuterFold, purpose: Purpose = Purpose.FIT) -> FoldResult:
        rng = self.rng(purpose, fold.repeat, fold.number)
        training, held_out = self.cohort.take(fold.train), self.cohort.take(fold.test)
        model = fit_model(training, self.target.take(fold.train), self.learner, self.settings, rng)
        lacking = held_out.gaps[:, model.used_features].sum(axis=1) > 0
        return FoldResult(fold, model.held_out_scores(held_out, training, rng), lacking, model.learnt.leading)

    def run_calibrated_fold(self, fold: OuterFold) -> FoldResult:
        """Also calibrate, by running the whole procedure again within the fold's training patients."""
        within = Experiment(
            self.cohort.take(fold.train),
            self.target.take(fold.train),
            self.learner,
            self.settings.model_copy(update={"repeats": 1, "folds": self.settings.inner_folds}),
            (*self.seed, Purpose.CALIBRATION, fold.repeat, fold.number),
        )
        return self.run_fold(fold)._replace(calibration=within.calibrate(within.cross_validate()))

    def cross_validate(self) -> np.ndarray:
        return self.gather((fold, self.run_fold(fold).scores) for fold in self.outer_folds())

    def gather(self, parts: Iterable[tuple[OuterFold, np.ndarray]]) -> np.ndarray:
        """Values for the test rows of every fold, as one array of repeats by rows."""
        folds, values = zip(*parts, strict=True)
        places = np.concatenate([fold.repeat * len(self.cohort) + fold.test for fold in folds])
        ordered = np.concatenate(values)[np.argsort(places)]
        return ordered.reshape(self.settings.repeats, len(self.cohort), *ordered.shape[1:])

    def calibrate(self, scores: np.ndarray) -> Any:
        return self.target.calibrate(scores, patient_weights(self.cohort.patients), self.settings.coverage)

    def shuffled(self, draw: int, within_site: bool = False) -> Self:
        """The same experiment on shuffled labels, with folds of its own."""
        purpose = Purpose.SHUFFLE_WITHIN_SITE if within_site else Purpose.SHUFFLE
        strata = self.cohort.sites if within_site else None
        rows = shuffle_labels(
            np.arange(len(self.cohort)), self.cohort.patients, strata, self.rng(purpose, draw)
        )
        return replace(self, target=self.target.take(rows), seed=(*self.seed, purpose, draw))

    def null_statistic(self, draw: int, within_site: bool = False) -> float:
        shuffled = self.shuffled(draw, within_site)
        return Scored(shuffled.target, self.cohort.patients, shuffled.cross_validate(), 0).statistic

    def site_folds(self) -> dict[str, OuterFold]:
        """Each site as the test set, if the other sites' patients include three of every stratum."""
        folds = {}
        patients, sites = self.cohort.patients, self.cohort.sites
        for number, site in enumerate(np.unique(sites[sites != ""]).tolist()):
            train = np.flatnonzero(~np.isin(patients, patients[sites == site]))
            known = patient_labels(patients[train], self.target.strata[train])
            if np.bincount(known, minlength=self.target.strata.max() + 1).min() >= 3:
                folds[site] = OuterFold(0, number, train, np.flatnonzero(sites == site))
        return folds

    def baseline(self, names: list[str], values: np.ndarray) -> Self:
        """The target's plainest learner on other variables, over the same outer folds."""
        cohort, learner = Cohort.of(names, values, self.cohort.patients), self.target.baseline_learner
        settings = self.settings.model_copy(update={"combat": False})
        return replace(self, cohort=cohort, learner=self.target.learner(learner), settings=settings)
