"""Run the validation on all cores, and gather its figures."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, islice, takewhile
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from radiogenomics.core.progress import Reporter
from radiogenomics.model.cohort import family, patient_labels
from radiogenomics.model.figures import Scored
from radiogenomics.model.validation import Experiment, FoldResult, Purpose
from radiogenomics.stats.association import cramers_v
from radiogenomics.stats.calibration import calibration_figures
from radiogenomics.stats.performance import accuracy
from radiogenomics.stats.permutation import PermutationTest, sequential_test
from radiogenomics.study.modelling.training_set import TrainingSet

# Few enough that little is wasted when a test stops early, and enough that workers seldom wait.
TASKS_PER_WORKER = 5


@dataclass(frozen=True)
class Workers:
    jobs: int | None
    reporter: Reporter

    def map(self, task: Callable[[Any], Any], items: Iterable[Any], description: str) -> Iterator[Any]:
        """Results in order. Work is handed out in batches, and only as results are asked for."""
        items = list(items)
        return self.reporter.track(self._results(task, iter(items)), description, len(items))

    def _results(self, task: Callable[[Any], Any], items: Iterator[Any]) -> Iterator[Any]:
        jobs = self.jobs or cpu_count()
        if jobs == 1:
            yield from map(task, items)
            return
        # Compiled kernels take no read-only arrays, which is what joblib makes of large ones.
        with Parallel(jobs, max_nbytes=None) as parallel:
            for batch in takewhile(bool, (list(islice(items, jobs * TASKS_PER_WORKER)) for _ in count())):
                yield from parallel(delayed(task)(item) for item in batch)


@dataclass(frozen=True)
class Assessment:
    scored: Scored
    folds: list[FoldResult]
    probabilities: np.ndarray
    sets: np.ndarray
    metrics: dict[str, Any]


def assess(training: TrainingSet, workers: Workers) -> Assessment:
    experiment = training.experiment
    cohort, settings = experiment.cohort, experiment.settings
    folds = list(workers.map(experiment.run_calibrated_fold, experiment.outer_folds(), "Cross-validating"))
    scores = experiment.gather((result.fold, result.scores) for result in folds)
    probabilities = experiment.gather((r.fold, r.calibration.probabilities(r.scores)) for r in folds)
    sets = experiment.gather((r.fold, r.calibration.sets(r.scores)) for r in folds)
    scored = Scored(training.classes, experiment.labels, cohort.patients, scores, experiment.seed[0])

    metrics = against_chance(scored, cohort.sites, experiment.null_statistic, settings.permutations, workers)
    may_win = metrics["baselines"]["largest_class"]["beaten"]
    for name, variables in _baseline_variables(training).items():
        rival = experiment.baseline(list(variables.columns), variables.to_numpy())
        metrics["baselines"][name] = scored.against(rival.cross_validate(), may_win)
    if metrics["site"]:
        metrics["site"]["leave_one_site_out"] = _leave_sites_out(experiment, scored, workers)
    metrics |= scored.detail(own_thresholds=settings.kind == "svm")
    metrics["calibration"] = calibration_figures(scored.labels, probabilities, sets, scored.weights)
    return Assessment(scored, folds, probabilities, sets, metrics)


def against_chance(
    scored: Scored, sites: np.ndarray, null_statistic: Callable[..., float], most: int, workers: Workers
) -> dict[str, Any]:
    """The headline figures, with the permutation tests and the largest class as a baseline."""
    observed = scored.headline()["balanced_accuracy"]

    def test(within_site: bool, description: str) -> PermutationTest:
        draws = workers.map(partial(null_statistic, within_site=within_site), range(most), description)
        return sequential_test(observed, draws, most)

    plain = test(False, "Shuffling labels") if most else None
    within = site = None
    if len(np.unique(sites[sites != ""])) > 1:
        places, labels = (
            patient_labels(scored.patients, sites),
            patient_labels(scored.patients, scored.labels),
        )
        if most:
            # Where no site has two classes, no label can move, and nothing tells the label from the site.
            movable = pd.Series(labels).groupby(places).nunique().max() > 1
            within = test(True, "Shuffling within sites") if movable else PermutationTest(1.0, [])
        site = {
            "sites": len(np.unique(places[places != ""])),
            "cramers_v": cramers_v(places, labels),
            "permutation_null": within.null if within else [],
        }
    return {
        **scored.headline(plain),
        "permutation_p_within_site": within.p if within else None,
        "baselines": {
            "largest_class": scored.against(scored.largest_class(), not plain or plain.significant)
        },
        "site": site,
        "permutation_null": plain.null if plain else [],
    }


def _baseline_variables(training: TrainingSet) -> dict[str, pd.DataFrame]:
    cohort = training.experiment.cohort
    features = pd.DataFrame(cohort.values, columns=list(cohort.names))
    variables = {
        "volumes": features[[name for name in cohort.names if family(name) == "volume"]],
        "clinical": training.clinical,
        "site": pd.get_dummies(cohort.sites, dtype=float)
        if len(set(cohort.sites) - {""}) > 1
        else pd.DataFrame(),
    }
    return {name: table for name, table in variables.items() if not table.empty}


def _leave_sites_out(experiment: Experiment, scored: Scored, workers: Workers) -> dict[str, Any] | None:
    folds = experiment.site_folds()
    if not folds:
        return None
    scores, by_site = np.zeros((1, *scored.scores.shape[1:])), {}
    results = workers.map(
        partial(experiment.run_fold, purpose=Purpose.SITE), folds.values(), "Leaving out sites"
    )
    for result, site in zip(results, folds, strict=True):
        scores[0, result.fold.test] = result.scores
        part = scored.take(result.fold.test)
        right = accuracy(part.labels, result.scores[None], part.weights)
        by_site[site] = {"classes": part.counts, "accuracy": float(right[0])}
    rows = np.concatenate([fold.test for fold in folds.values()])
    pooled = Scored(scored.classes, scored.labels, scored.patients, scores, scored.seed).take(rows)
    return {**pooled.headline(), "by_site": by_site}
