"""The results of a validation. `as_dict` gives them in the form of metrics.json."""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from radiogenomics.stats.calibration import CalibrationMetrics

# In metrics.json, these fields' own entries stand directly among their neighbours.
_INLINE = ("measures", "validation", "detail")


@dataclass(frozen=True)
class Performance:
    n: int
    measures: dict[str, float | None]
    intervals: dict[str, list[float]]


@dataclass(frozen=True)
class Baseline(Performance):
    lead: float
    lead_interval: list[float]
    beaten: bool


@dataclass(frozen=True)
class SitesLeftOut(Performance):
    by_site: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Sites:
    sites: int
    cramers_v: float
    permutation_null: list[float]
    leave_one_site_out: SitesLeftOut | None = None


@dataclass(frozen=True)
class Validation(Performance):
    """Held-out performance against chance, the baselines and site. The first baseline is a mere guess."""

    permutation_p: float | None
    permutation_p_within_site: float | None
    statistic: str
    permutation_null: list[float]
    baselines: dict[str, Baseline]
    site: Sites | None

    @property
    def guess(self) -> Baseline:
        return next(iter(self.baselines.values()))


@dataclass(frozen=True)
class ClassMetrics:
    auc: float
    final_label: dict[str, float]
    own_threshold: dict[str, float] | None
    roc: list[float]


@dataclass(frozen=True)
class ClassDetail:
    n_cases: int
    classes: dict[str, int]
    confusion: list[list[float]]
    per_class: dict[str, ClassMetrics]
    calibration: CalibrationMetrics


@dataclass(frozen=True)
class FeatureUse:
    offered: int
    location_atlases: bool
    left_out: dict[str, list[str]]
    final: dict[str, list[str]]
    frequency: dict[str, dict[str, float]]  # for each class, the share of the folds that chose each feature


@dataclass(frozen=True)
class Metrics:
    validation: Validation
    model_validated: bool
    verdict: list[str]
    target: str
    synthetic: bool
    detail: ClassDetail
    notes: list[str]


@dataclass(frozen=True)
class TrainingMetrics(Metrics):
    model: str
    repeats: int
    folds: int
    features: FeatureUse


@dataclass(frozen=True)
class ExternalMetrics(Metrics):
    replicated: bool


def as_dict(result: Any) -> Any:
    if isinstance(result, dict):
        return {name: as_dict(value) for name, value in result.items()}
    if not is_dataclass(result):
        return result
    found: dict[str, Any] = {}
    for part in fields(result):
        value = as_dict(getattr(result, part.name))
        found |= value if part.name in _INLINE else {part.name: value}
    return found
