"""Fitting a signature to labelled samples, and cross-validating the whole of that."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.expression.classes import ClassStatistics, best_genes
from radiogenomics.expression.matrix import fill_gaps, usable_genes
from radiogenomics.expression.rules.centroid import CentroidRule
from radiogenomics.expression.rules.lad import LadRule
from radiogenomics.expression.rules.pam import PamRule, choose_threshold
from radiogenomics.expression.rules.rank_knn import RankKnnRule, rank_sum_p_values, rank_within
from radiogenomics.expression.rules.rule import Rule
from radiogenomics.expression.rules.svm import SvmRule
from radiogenomics.expression.signature import Level, Signature
from radiogenomics.stats.performance import macro_auc

FEWEST_PATIENTS = 3


@dataclass(frozen=True)
class Trainer:
    """Learns from `samples`: a table of `label`, `patient` and, for a second level, `sublabel`."""

    settings: Settings
    select_genes: bool = True
    levelled: bool = False
    """For `centroid`: ignore a shift of all genes alike. Sound only if genes go both up and down."""
    p_values: pd.DataFrame | None = None
    """For `rank-knn`: someone else's p-values, classes by features, in place of our own tests."""

    def fit(self, values: pd.DataFrame, samples: pd.DataFrame, name: str = "signature") -> Signature:
        values = usable_genes(values)
        if values.empty:
            raise InputError("No gene varies between the labelled samples.")
        top = self._fit_level(values, samples["label"], samples["patient"])
        second = {
            parent: self._fit_level(values.loc[rows.index], rows["sublabel"], rows["patient"])
            for parent, rows in _divided_classes(samples)
        }
        used = values[
            list(dict.fromkeys(gene for level in (top, *second.values()) for gene in level.features))
        ]
        return Signature(name, top, pd.DataFrame({"centre": used.mean(), "spread": used.std()}), second)

    def cross_validate(self, values: pd.DataFrame, samples: pd.DataFrame) -> Iterator[pd.DataFrame]:
        """Each fold's calls, from a signature whose genes, too, were chosen without that fold."""
        folds = self.folds(samples)
        # Frozen p-values have seen every sample, so the folds make their own.
        trainer = replace(self, p_values=None)
        for fold in np.unique(folds):
            held = folds == fold
            signature = trainer.fit(values[~held], samples[~held])
            unseen = values.loc[held, signature.training.index]
            unseen = fill_gaps(unseen, signature.training["centre"].to_numpy())
            yield signature.call(unseen).assign(fold=fold + 1)

    def folds(self, samples: pd.DataFrame) -> np.ndarray:
        strata = samples["label"].copy()
        for _, rows in _divided_classes(samples):
            strata[rows.index] = rows["sublabel"]
        for labels in (samples["label"], *(rows["sublabel"] for _, rows in _divided_classes(samples))):
            patients = samples["patient"][labels.index].groupby(labels).nunique()
            if len(patients) < 2 or patients.min() < FEWEST_PATIENTS:
                listed = ", ".join(f"{name}: {count}" for name, count in patients.head(20).items())
                raise InputError(
                    f"A signature needs two or more classes of at least {FEWEST_PATIENTS} patients. "
                    f"The labels give {listed}."
                )
        return self._deal(strata, samples["patient"])

    def _deal(self, labels: pd.Series, patients: pd.Series) -> np.ndarray:
        """Deal patients to folds class by class, so that replicates stay together."""
        rarest = labels.map(labels.value_counts()).sort_values(kind="stable").index
        strata = labels[rarest].groupby(patients[rarest]).first()
        count = min(self.settings.expression.folds, max(strata.value_counts().min(), FEWEST_PATIENTS))
        order = strata.sample(frac=1, random_state=self.settings.seed).sort_values(kind="stable").index
        return patients.map(pd.Series(np.arange(len(order)) % count, order)).to_numpy()

    def _fit_level(self, table: pd.DataFrame, labels: pd.Series, patients: pd.Series) -> Level:
        options, values = self.settings.expression, table.to_numpy()
        codes, names = pd.factorize(labels, sort=True)
        classes, keep = list(names), np.ones(values.shape[1], dtype=bool)
        if self.select_genes and options.fit_method != "pam":
            keep = np.isin(np.arange(len(keep)), best_genes(values, codes, options.genes_per_class))
        features, values = list(compress(table.columns, keep)), values[:, keep]

        rule: Rule
        keep = np.ones(len(features), dtype=bool)
        if options.fit_method == "centroid":
            rule = replace(CentroidRule.fit(values, codes, classes), levelled=self.levelled)
        elif options.fit_method == "svm":
            rule = SvmRule(classes, values, codes, options.svm_cost, options.svm_gamma)
        elif options.fit_method == "lad":
            rule = LadRule.fit(values, codes, classes, options.lad_homogeneity, options.lad_prevalence)
            # Where no pattern exists the genes stay, and every call is a tie that is marked as doubtful.
            keep = np.isin(np.arange(len(keep)), rule.genes) | (rule.genes.size == 0)
        elif options.fit_method == "pam":
            threshold = options.pam_threshold
            if threshold is None:
                threshold = choose_threshold(values, codes, classes, self._deal(labels, patients))
            rule = PamRule.fit(values, codes, classes, threshold)
            keep = rule.surviving
            if not keep.any():
                raise InputError(f"No gene survives a PAM threshold of {threshold:g}. Give a lower one.")
        else:
            values = rank_within(values)
            p_values = self._p_values(values, codes, classes, features)
            rule = RankKnnRule(classes, values, codes, p_values, options.sets_per_class, options.neighbours)
        statistics = ClassStatistics.fit(values[:, keep], codes)
        return Level(list(compress(features, keep)), rule.restrict(keep), statistics)

    def _p_values(
        self, ranks: np.ndarray, codes: np.ndarray, classes: list[str], features: list[str]
    ) -> np.ndarray:
        if self.p_values is None or not set(classes) <= set(self.p_values.index):
            return rank_sum_p_values(ranks, codes)
        return self.p_values.reindex(index=classes, columns=features).fillna(1).to_numpy()


def with_accuracy(signature: Signature, calls: pd.DataFrame, samples: pd.DataFrame) -> Signature:
    """Record each level's balanced accuracy, from out-of-fold calls."""
    main = calls["main_type" if signature.second else "subtype"][samples.index]
    second = {}
    for parent, rows in _divided_classes(samples):
        rows = rows[main[rows.index] == parent]
        accuracy = balanced_accuracy(rows["sublabel"], calls["subtype"]) if len(rows) else None
        second[parent] = replace(signature.second[parent], accuracy=accuracy)
    top = replace(signature.top, accuracy=balanced_accuracy(samples["label"], main))
    return replace(signature, top=top, second=second)


def balanced_accuracy(labels: pd.Series, called: pd.Series) -> float:
    return float((called[labels.index] == labels).groupby(labels).mean().mean())


def _divided_classes(samples: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each class that has several subclasses, with its samples that have one."""
    if "sublabel" in samples:
        for parent, rows in samples.dropna(subset="sublabel").groupby("label"):
            if rows["sublabel"].nunique() > 1:
                yield str(parent), rows


def score_calls(
    calls: pd.DataFrame, samples: pd.DataFrame, signature: Signature
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The rows of predictions.csv and the content of metrics.json.

    With two levels, a sample is judged by its subclass if it has one. The AUC is the top level's.
    """
    truth, called = samples["label"], calls["subtype"]
    if signature.second:
        finer = truth.isin(list(signature.second)) & samples["sublabel"].notna()
        truth, called = samples["sublabel"].where(finer, truth), called.where(finer, calls["main_type"])
    predictions = calls.drop(columns="subtype").reset_index(names="sample_id")
    predictions.insert(1, "label", truth.to_numpy())
    predictions.insert(2, "predicted", called.to_numpy())
    classes = signature.top.rule.classes
    codes = pd.Index(classes).get_indexer(samples["label"])
    scores = calls[[f"score_{name}" for name in classes]].to_numpy()
    metrics = {
        "n": int(samples["patient"].nunique()),
        "accuracy": float((called == truth).mean()),
        "balanced_accuracy": balanced_accuracy(truth, called),
        "auc": float(macro_auc(codes, scores[None], np.ones((1, len(codes))))[0]),
        "permutation_p": None,
        "samples": len(samples),
        "errors": int((called != truth).sum()),
        "baseline_accuracy": float(truth.value_counts(normalize=True).max()),
        "baseline_balanced_accuracy": 1 / truth.nunique(),
        "folds": int(calls["fold"].nunique()),
        "genes": len(signature.training),
        "method": signature.top.rule.method,
        "pam_threshold": getattr(signature.top.rule, "threshold", None),
        "recall": (called == truth).groupby(truth).mean().to_dict(),
    }
    return predictions, metrics
