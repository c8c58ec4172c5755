"""How well a signature's out-of-fold calls match the labels."""

from typing import Any

import numpy as np
import pandas as pd

from radiogenomics.expression.fitting import balanced_accuracy
from radiogenomics.expression.signature import Signature
from radiogenomics.stats.performance import macro_auc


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
