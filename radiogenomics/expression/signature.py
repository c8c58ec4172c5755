"""A signature: everything that is needed to call subtypes in another cohort."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from radiogenomics.expression.classes import ClassStatistics
from radiogenomics.expression.rules.centroid import CentroidRule
from radiogenomics.expression.rules.rule import Rule, RuleWithRows

SIMULATED_PER_CLASS = 250


@dataclass(frozen=True)
class Level:
    """One decision between classes."""

    features: list[str]
    rule: Rule
    statistics: ClassStatistics | None = None
    accuracy: float | None = None
    """Balanced accuracy on labelled samples that the rule was not fitted on."""

    def restrict(self, available: Collection[str]) -> Self:
        """The level refitted on the available features, with the accuracy that it should then have."""
        keep = np.array([name in available for name in self.features])
        if keep.all():
            return self
        rule, accuracy = self.rule.restrict(keep), self.accuracy
        if self.statistics and accuracy is not None:
            codes = np.repeat(np.arange(len(rule.classes)), SIMULATED_PER_CLASS)
            values = self.statistics.means[codes]
            values += self.statistics.draw_deviations(len(codes), np.random.default_rng(0))
            truth = np.array(rule.classes)[codes]
            before = np.mean(self.rule.call(values)["subtype"] == truth)
            after = np.mean(rule.call(values[:, keep])["subtype"] == truth)
            accuracy *= min(float(after / before), 1)
        statistics = self.statistics.restrict(keep) if self.statistics else None
        features = list(compress(self.features, keep))
        return replace(self, features=features, rule=rule, statistics=statistics, accuracy=accuracy)

    def call(self, values: pd.DataFrame) -> pd.DataFrame:
        return self.rule.call(values[self.features].to_numpy()).set_axis(values.index)


@dataclass(frozen=True)
class GeneSetFeatures:
    """The gene sets whose ssGSEA scores are a signature's features."""

    members: dict[str, list[str]]
    min_size: int
    max_size: int


@dataclass(frozen=True)
class Signature:
    name: str
    top: Level
    training: pd.DataFrame
    """Each feature's `centre` and `spread` in the training cohort: the signature's own frozen reference."""
    second: dict[str, Level] = field(default_factory=dict)
    """For a class of the top level, the decision between its subclasses."""
    gene_sets: GeneSetFeatures | None = None
    median_centred: bool = False
    """The centre is a median, and genes keep their own spread."""
    on_ratios: bool = False
    """It was fitted on log ratios or centred values, not on expression levels."""
    description: str = ""

    @property
    def levels(self) -> list[Level]:
        return [self.top, *self.second.values()]

    @property
    def levelled(self) -> bool:
        return isinstance(self.top.rule, CentroidRule) and self.top.rule.levelled

    @property
    def holds_rows(self) -> bool:
        return isinstance(self.top.rule, RuleWithRows)

    def restrict(self, available: Collection[str]) -> Self:
        return replace(
            self,
            top=self.top.restrict(available),
            second={name: level.restrict(available) for name, level in self.second.items()},
            training=self.training[self.training.index.isin(list(available))],
        )

    def call(self, values: pd.DataFrame) -> pd.DataFrame:
        """Call samples that are on the training scale. With two levels, `subtype` is the finer one."""
        calls = self.top.call(values)
        if not self.second:
            return calls
        calls.insert(1, "main_type", calls["subtype"])
        for name, level in self.second.items():
            inside, finer = calls["main_type"] == name, level.call(values)
            calls["subtype"] = calls["subtype"].mask(inside, finer["subtype"])
            calls["confident"] &= ~inside | finer["confident"]
            calls["confidence"] *= finer["confidence"].where(inside, 1)
            calls = calls.join(finer.filter(regex="^score_").where(inside, axis=0))
        return calls
