"""Everything that a study file can set."""

from pydantic import Field

from radiogenomics.core.settings.cases import CaseSettings
from radiogenomics.core.settings.execution import ExecutionSettings
from radiogenomics.core.settings.expression import ExpressionSettings
from radiogenomics.core.settings.features import FeatureSettings
from radiogenomics.core.settings.imaging import PreprocessSettings, SegmentSettings
from radiogenomics.core.settings.model import ModelSettings
from radiogenomics.core.settings.pages import PageSettings
from radiogenomics.core.settings.section import Section


class Settings(Section):
    """A study's settings."""

    seed: int = Field(default=0, ge=0, lt=2**32)
    """Seeds folds, permutations and clustering. It never changes image features."""
    cases: CaseSettings = Field(default_factory=CaseSettings)
    preprocess: PreprocessSettings = Field(default_factory=PreprocessSettings)
    segment: SegmentSettings = Field(default_factory=SegmentSettings)
    features: FeatureSettings = Field(default_factory=FeatureSettings)
    pages: PageSettings = Field(default_factory=PageSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    expression: ExpressionSettings = Field(default_factory=ExpressionSettings)
    execution: ExecutionSettings = Field(default_factory=ExecutionSettings)
