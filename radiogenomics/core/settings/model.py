"""The model and its validation."""

from typing import Literal

from pydantic import Field, PositiveFloat

from radiogenomics.core.settings.section import Section


class ModelSettings(Section):
    """The model and its validation."""

    kind: Literal["svm", "logistic", "forest"] = Field(default="svm")
    """The paper's linear SVMs with forward selection, ridge logistic regression, or a random forest."""
    folds: int = Field(default=5, ge=3, le=20)
    """Outer folds, which measure the model. Fewer are used if a class has fewer patients."""
    inner_folds: int = Field(default=5, ge=3, le=20)
    """Folds within each training set, which choose features and C and calibrate the scores."""
    repeats: int = Field(default=3, ge=1, le=100)
    """Times that the outer folds are redrawn."""
    permutations: int = Field(default=99, ge=0, le=9_999)
    """Most label shuffles in the test against chance. With under 19 no model can be validated."""
    max_features: int = Field(default=10, ge=1, le=100)
    """Most features that one SVM may select."""
    min_gain: float = Field(default=0.01, ge=0, lt=1)
    """Selection stops when the best feature adds less than this to the inner AUC."""
    selection_c: PositiveFloat = Field(default=1.0)
    """The SVM's C while features are selected."""
    c_grid: tuple[PositiveFloat, ...] = Field(
        default=tuple(2.0**power for power in range(-5, 6)), min_length=1
    )
    """The values of C that are then tried on the chosen features."""
    trees: int = Field(default=200, ge=1, le=5_000)
    """Trees in the random forest."""
    location_atlases: bool = Field(default=True)
    """Add the paper's L1 to L4 for each class, when training on an extract folder."""
    max_missing: float = Field(default=0.5, ge=0, le=0.9)
    """A feature that a larger share of the training patients lack is left out."""
    combat: bool = Field(default=False)
    """Remove site effects with ComBat, inside the folds. Volumes and locations are left alone."""
    coverage: float = Field(default=0.9, ge=0.5, lt=1)
    """The share of patients whose prediction set should hold their true class."""
    clinical: tuple[str, ...] = Field(default=())
    """Columns of the label table, such as age, that form a baseline for the model to beat."""
    exclude: tuple[str, ...] = Field(default=())
    """Features to leave out, by name or by a pattern such as `glcm_*`."""
