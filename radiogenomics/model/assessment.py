"""Held-out scores against chance, the baselines and site, for any kind of target."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from radiogenomics.model.cohort import family, patient_labels
from radiogenomics.model.metrics import Sites, SitesLeftOut, Validation
from radiogenomics.model.validation import Experiment, FoldResult, Purpose, Scored
from radiogenomics.stats.association import cramers_v
from radiogenomics.stats.permutation import PermutationTest, sequential_test, shuffle_labels

# Runs a task on each item, under a description, and gives the results in order as they are asked for.
Runner = Callable[[Callable[[Any], Any], Iterable[Any], str], Iterable[Any]]
# A finished model's calls are fixed, so a shuffle costs nothing.
EXTERNAL_PERMUTATIONS = 999


def in_turn(task: Callable[[Any], Any], items: Iterable[Any], description: str) -> Iterable[Any]:
    return map(task, items)


@dataclass(frozen=True)
class Assessment:
    scored: Scored
    folds: list[FoldResult]
    validation: Validation


def assess(experiment: Experiment, clinical: pd.DataFrame, run: Runner = in_turn) -> Assessment:
    """Nested cross-validation, with its permutation tests, its baselines and each site left out."""
    cohort = experiment.cohort
    folds = list(run(experiment.run_calibrated_fold, experiment.outer_folds(), "Cross-validating"))
    scores = experiment.gather((result.fold, result.scores) for result in folds)
    scored = Scored(experiment.target, cohort.patients, scores, experiment.seed[0])
    found = _against_chance(
        scored, cohort.sites, experiment.null_statistic, experiment.settings.permutations, run
    )
    features = pd.DataFrame(cohort.values, columns=list(cohort.names))
    rivals: Mapping[str, pd.DataFrame] = {
        "volumes": features[[name for name in cohort.names if family(name) == "volume"]],
        "clinical": clinical,
        "site": pd.get_dummies(cohort.sites, dtype=float) if found.site else pd.DataFrame(),
    }
    for name, table in rivals.items():
        if not table.empty:
            rival = experiment.baseline(list(table.columns), table.to_numpy())
            found.baselines[name] = scored.against(rival.cross_validate(), found.guess.beaten)
    site = found.site and replace(found.site, leave_one_site_out=_leave_sites_out(experiment, scored, run))
    return Assessment(scored, folds, replace(found, site=site))


def assess_calls(scored: Scored, sites: np.ndarray) -> Validation:
    """A finished model's scores on new patients, against shuffles of their labels."""

    def null_statistic(draw: int, within_site: bool) -> float:
        rng = np.random.default_rng([scored.seed, within_site, draw])
        rows = shuffle_labels(np.arange(len(sites)), scored.patients, sites if within_site else None, rng)
        return replace(scored, target=scored.target.take(rows)).statistic

    return _against_chance(scored, sites, null_statistic, EXTERNAL_PERMUTATIONS, in_turn)


def _against_chance(
    scored: Scored, sites: np.ndarray, null_statistic: Callable[..., float], most: int, run: Runner
) -> Validation:
    def test(within_site: bool, description: str) -> PermutationTest:
        draws = run(partial(null_statistic, within_site=within_site), range(most), description)
        return sequential_test(scored.statistic, draws, most)

    target, within, site = scored.target, None, None
    plain = test(False, "Shuffling labels") if most else None
    if len(np.unique(sites[sites != ""])) > 1:
        places, strata = (patient_labels(scored.patients, values) for values in (sites, target.strata))
        if most:
            # Where no site has two strata, no label can move, and nothing tells the label from the site.
            movable = pd.Series(strata).groupby(places).nunique().max() > 1
            within = test(True, "Shuffling within sites") if movable else PermutationTest(1.0, [])
        site = Sites(
            len(np.unique(places[places != ""])), cramers_v(places, strata), within.null if within else []
        )
    guess = scored.against(target.guess(scored.patients), not plain or plain.significant)
    return Validation(
        **vars(scored.performance()),
        statistic=target.statistic,
        permutation_p=plain.p if plain else None,
        permutation_p_within_site=within.p if within else None,
        permutation_null=plain.null if plain else [],
        baselines={target.guess_name: guess},
        site=site,
    )


def _leave_sites_out(experiment: Experiment, scored: Scored, run: Runner) -> SitesLeftOut | None:
    folds = experiment.site_folds()
    if not folds:
        return None
    pooled = replace(scored, scores=np.zeros((1, *scored.scores.shape[1:])))
    for result in run(
        partial(experiment.run_fold, purpose=Purpose.SITE), folds.values(), "Leaving out sites"
    ):
        pooled.scores[0, result.fold.test] = result.scores
    parts = {site: pooled.take(fold.test) for site, fold in folds.items()}
    by_site = {site: part.target.summary(part.patients, part.scores) for site, part in parts.items()}
    rows = np.concatenate([fold.test for fold in folds.values()])
    return SitesLeftOut(**vars(pooled.take(rows).performance()), by_site=by_site)
