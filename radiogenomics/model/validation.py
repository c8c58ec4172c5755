"""Nested cross-validation. Each piece of work draws from its own seed, so their order changes nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from radiogenomics.core.settings.model import ModelSettings
from radiogenomics.model.cohort import Cohort, deal_folds, patient_labels
from radiogenomics.model.fitting import FittedModel, fit_model
from radiogenomics.stats.calibration import Calibration
from radiogenomics.stats.performance import balanced_accuracy, patient_weights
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
    calibration: Calibration | None = None


@dataclass(frozen=True)
class Experiment:
    cohort: Cohort
    labels: np.ndarray
    settings: ModelSettings
    seed: tuple[int, ...]

    def rng(self, purpose: Purpose, *numbers: int) -> np.random.Generator:
        return np.random.default_rng([*self.seed, purpose, *numbers])

    def outer_folds(self) -> list[OuterFold]:
        rng, settings = self.rng(Purpose.FOLDS), self.settings
        return [
            OuterFold(repeat, number, *split)
            for repeat in range(settings.repeats)
            for number, split in enumerate(deal_folds(self.cohort.patients, self.labels, settings.folds, rng))
        ]

    def final_model(self) -> FittedModel:
        return fit_model(self.cohort, self.labels, self.settings, self.rng(Purpose.FINAL))

    def run_fold(self, fold: OuterFold, purpose: Purpose = Purpose.FIT) -> FoldResult:
        rng = self.rng(purpose, fold.repeat, fold.number)
        training, held_out = self.cohort.take(fold.train), self.cohort.take(fold.test)
        model = fit_model(training, self.labels[fold.train], self.settings, rng)
        lacking = held_out.gaps[:, model.used_features].sum(axis=1) > 0
        return FoldResult(fold, model.held_out_scores(held_out, training, rng), lacking, model.learnt.leading)

    def run_calibrated_fold(self, fold: OuterFold) -> FoldResult:
        """Also calibrate, by running the whole procedure again within the fold's training patients."""
        within = Experiment(
            self.cohort.take(fold.train),
            self.labels[fold.train],
            self.settings.model_copy(update={"repeats": 1, "folds": self.settings.inner_folds}),
            (*self.seed, Purpose.CALIBRATION, fold.repeat, fold.number),
        )
        return self.run_fold(fold)._replace(calibration=within.calibrate(within.cross_validate()))

    def cross_validate(self) -> np.ndarray:
        return self.gather((fold, self.run_fold(fold).scores) for fold in self.outer_folds())

    def gather(self, parts: Iterable[tuple[OuterFold, np.ndarray]]) -> np.ndarray:
        """Values for the test rows of every fold, as one array of repeats by rows."""
        folds, values = zip(*parts, strict=True)
        places = np.concatenate([fold.repeat * len(self.labels) + fold.test for fold in folds])
        ordered = np.concatenate(values)[np.argsort(places)]
        return ordered.reshape(self.settings.repeats, len(self.labels), *ordered.shape[1:])

    def calibrate(self, scores: np.ndarray) -> Calibration:
        weights = patient_weights(self.cohort.patients)
        return Calibration.fit(self.labels, scores, weights, self.settings.coverage)

    def statistic(self, scores: np.ndarray) -> float:
        return float(balanced_accuracy(self.labels, scores, patient_weights(self.cohort.patients))[0])

    def shuffled(self, draw: int, within_site: bool = False) -> Self:
        """The same experiment on shuffled labels, with folds of its own."""
        purpose = Purpose.SHUFFLE_WITHIN_SITE if within_site else Purpose.SHUFFLE
        strata = self.cohort.sites if within_site else None
        labels = shuffle_labels(self.labels, self.cohort.patients, strata, self.rng(purpose, draw))
        return replace(self, labels=labels, seed=(*self.seed, purpose, draw))

    def null_statistic(self, draw: int, within_site: bool = False) -> float:
        shuffled = self.shuffled(draw, within_site)
        return shuffled.statistic(shuffled.cross_validate())

    def site_folds(self) -> dict[str, OuterFold]:
        """Each site as the test set, if the other sites' patients include three of every class."""
        folds = {}
        patients, sites = self.cohort.patients, self.cohort.sites
        for number, site in enumerate(np.unique(sites[sites != ""]).tolist()):
            train = np.flatnonzero(~np.isin(patients, patients[sites == site]))
            known = patient_labels(patients[train], self.labels[train])
            if np.bincount(known, minlength=self.labels.max() + 1).min() >= 3:
                folds[site] = OuterFold(0, number, train, np.flatnonzero(sites == site))
        return folds

    def baseline(self, names: list[str], values: np.ndarray) -> Self:
        """Ridge logistic regression on other variables, over the same outer folds."""
        settings = self.settings.model_copy(update={"kind": "logistic", "combat": False})
        return replace(self, cohort=Cohort.of(names, values, self.cohort.patients), settings=settings)
