"""What a model says about one case."""

from dataclasses import dataclass, field

QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True)
class Driver:
    """A feature that weighed on a call."""

    feature: str
    value: float
    contribution: float
    """What it added to the predicted class's score, against an average patient. Negative if it took away."""
    training: dict[str, tuple[float, ...]]
    """Its QUANTILES in each class of the training cohort."""


@dataclass(frozen=True)
class Prediction:
    case_id: str
    target: str
    validated: bool
    """If not, a page for a patient must show no class."""
    why_not_validated: str
    coverage: float
    """The share of patients whose prediction set should hold their true class."""
    predicted: str | None = None
    """The class with the largest score. None if there is no call, and `notes` says why."""
    confident: bool = False
    scores: dict[str, float] = field(default_factory=dict)
    probabilities: dict[str, float] = field(default_factory=dict)
    prediction_set: tuple[str, ...] = ()
    """The classes that cannot be ruled out. Empty when the case is typical of none."""
    unlike_training: bool = False
    notes: tuple[str, ...] = ()
    """Why there is no call or no confidence, in whole sentences."""
    drivers: tuple[Driver, ...] = ()
    """The weightiest first."""
    caveat: str = ""
    """What the model's card wants every reader of a call to know."""
