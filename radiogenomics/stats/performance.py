"""How well scores predict labels, by patient, with bootstrap intervals.

Labels are 0, 1, ...; scores are repeats by rows by classes. Weights are one row of case weights for each
resampling of the patients, and every measure returns one value for each, averaged over the repeats.
"""

import numpy as np

RESAMPLINGS = 2_000


def patient_weights(patients: np.ndarray) -> np.ndarray:
    """Weights under which a patient counts once, however many rows they have."""
    return 1 / np.bincount(patients)[patients][None, :]


def resampled_weights(patients: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """The weights as they are, followed by bootstrap resamplings of the patients within each class."""
    rng = np.random.default_rng(seed)
    draws = np.ones((RESAMPLINGS + 1, patients.max() + 1))
    for label in np.unique(labels):
        members = np.unique(patients[labels == label])
        draws[1:, members] = rng.multinomial(
            len(members), np.full(len(members), 1 / len(members)), RESAMPLINGS
        )
    return draws[:, patients] * patient_weights(patients)


def interval(resampled: np.ndarray) -> list[float]:
    """The 95% percentile interval of a measure taken under `resampled_weights`."""
    return np.quantile(resampled[1:], [0.025, 0.975]).tolist()


def share(hits: np.ndarray, weights: np.ndarray, among: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The weighted share of the rows `among` for which `hits`, repeats by rows, is true."""
    return weights[:, among] @ hits.mean(axis=0)[among] / weights[:, among].sum(axis=1)


def accuracy(labels: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return share(scores.argmax(axis=2) == labels, weights)


def balanced_accuracy(labels: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    right = scores.argmax(axis=2) == labels
    return np.mean([share(right, weights, labels == label) for label in np.unique(labels)], axis=0)


def macro_auc(labels: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean over the classes of one against the rest; NaN if there is one class."""
    if len(np.unique(labels)) < 2:
        return np.full(len(weights), np.nan)
    return np.mean([auc(labels == label, scores[..., label], weights) for label in np.unique(labels)], axis=0)


def auc(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a positive row outscores a negative one, a tie counting half."""
    ours, others = weights[:, positive], weights[:, ~positive]
    wins = np.zeros(len(weights))
    for repeat in scores:
        order = np.argsort(repeat[~positive])
        below = np.pad(np.cumsum(others[:, order], axis=1), ((0, 0), (1, 0)))
        for side in ("left", "right"):
            beaten = np.searchsorted(repeat[~positive][order], repeat[positive], side)
            wins += (ours * below[:, beaten]).sum(axis=1)
    return wins / (2 * len(scores) * ours.sum(axis=1) * others.sum(axis=1))


MEASURES = {"accuracy": accuracy, "balanced_accuracy": balanced_accuracy, "auc": macro_auc}


def binary_metrics(positive: np.ndarray, called: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    sensitivity, specificity = share(called, weights, positive)[0], share(~called, weights, ~positive)[0]
    return {
        "accuracy": float(share(called == positive, weights)[0]),
        "balanced_accuracy": float(sensitivity + specificity) / 2,
        "sensitivity": float(sensitivity),
        "specificity": float(specificity),
    }


def confusion(labels: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Patients by true class (rows) and predicted class, averaged over the repeats."""
    classes = np.eye(scores.shape[2])
    return (classes[labels].T * weights[0]) @ classes[scores.argmax(axis=2)].mean(axis=0)


def roc_curve(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> list[float]:
    """Sensitivity at false-positive rates of 0%, 1%, ... 100%, averaged over the repeats."""
    curves = []
    for repeat in scores:
        rank = np.unique(-repeat, return_inverse=True)[1]
        hits, alarms = (np.cumsum(np.bincount(rank, weights[0] * side)) for side in (positive, ~positive))
        curves.append(
            np.interp(np.linspace(0, 1, 101), np.r_[0, alarms / alarms[-1]], np.r_[0, hits / hits[-1]])
        )
    return np.mean(curves, axis=0).round(4).tolist()
