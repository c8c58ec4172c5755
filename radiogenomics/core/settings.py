"""Everything that a study file can set."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, field_validator, model_validator

from radiogenomics.core.regions import scheme_name
from radiogenomics.core.sequences import protocol_of


class Section(BaseModel):
    """Immutable, and refuses unknown keys. A field's docstring is its entry in the settings reference."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class PreprocessSettings(Section):
    """From scans to aligned, stripped and matched images."""

    sequences: tuple[str, ...] | None = None
    """The study's protocol, such as `T1Gd` and `FLAIR`. Only these scans and maps are used, and no case
    awaits review for lacking another. Unset: all four sequences, and any map."""
    denoise: bool = True
    """Smooth noise with SUSAN."""
    correct_bias: bool = True
    """Remove the bias field with N4."""
    coregistration: Literal["affine", "rigid"] = "affine"
    """How the other sequences are aligned to the T1-Gd: 12 or 6 degrees of freedom."""
    brain_extraction: Literal["builtin", "deepbet"] = "builtin"
    """What strips the skull. `deepbet` needs the extra of that name."""
    spacing_mm: float = Field(default=1.0, ge=0.7, le=3)
    """Voxel size of the grid on which features are measured."""
    intensity_reference: Literal["cohort", "patient"] = "cohort"
    """Frozen quantiles that histograms are matched to: a mean over BraTS patients, or one patient's."""

    @field_validator("sequences")
    @classmethod
    def _known_sequences(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return None if names is None else protocol_of(names)


class EngineSettings(Section):
    """What does each step. `ants` needs the extra of that name."""

    bias: str = "builtin"
    """N4: `builtin` or `ants`."""
    coregistration: str = "builtin"
    """Aligning a patient's scans: `builtin` or `ants`."""
    atlas: str = "builtin"
    """Registration to the atlas: `builtin` or `ants`."""
    tumour: str = "builtin"
    """Tumour segmentation: `builtin`."""


class SegmentSettings(Section):
    """Where the tumour mask comes from."""

    ignore_supplied: bool = False
    """Segment every case, even one that comes with a mask."""


class CaseSettings(Section):
    """Finding cases and reading their masks."""

    label_scheme: str | None = None
    """What supplied masks' labels mean: `brats`, `brats2013`, `brats2023`, `brats2024`,
    `bratsped`, `decathlon`, `hdglio`, `binary`, or a list such as `1=ED,2=NET,3=ET`. By default the data
    set's own, or else what the scans show."""
    join_window_days: int = Field(default=3, ge=0, le=90)
    """Two incomplete DICOM studies of one patient, at most this far apart, make one case."""

    @field_validator("label_scheme")
    @classmethod
    def _known_scheme(cls, text: str | None) -> str | None:
        return scheme_name(text) if text else None


class PageSettings(Section):
    """What is written for each patient, besides the images and the mask."""

    patient_pages: bool = True
    """Write cases/ID/report.html, about 3 MB for each case."""
    dicom_seg: bool = False
    """Write each DICOM case's segmentation to private/dicom_seg/ID.dcm."""


class PackedAtlas(Section):
    """One label map of a user's atlas. It takes its file's place in the settings, which hold no path."""

    regions: tuple[str, ...]
    """The names of labels 1, 2 and so on, as they appear in columns."""
    voxels: str
    """The labels on the packaged 1 mm grid: one byte each, deflated, in base64."""


class ExecutionSettings(Section):
    """Where cases are processed. None of this changes a result."""

    jobs: int | None = Field(default=None, ge=1)
    """Worker processes. By default, one per core, and for `extract` at most one per 2 GB of memory."""
    scheduler: str | None = Field(default=None, exclude=True)
    """Address of a Dask scheduler whose workers process the cases. Not saved in run.toml."""
    case_minutes: float = Field(default=30, gt=0)
    """A case that takes longer than this fails, and its worker is replaced."""
    case_memory_gb: float = Field(default=8, gt=0)
    """A case that needs more memory than this fails, and its worker is replaced."""


MAX_LEVELS = 4096


class FeatureSettings(Section):
    """Which features are measured, and how."""

    set: Literal["paper", "full"] = "paper"
    """The paper's features, or those and the IBSI families as well."""
    bin_count: int = Field(default=16, ge=2, le=MAX_LEVELS)
    """Grey levels for texture, spread over each region's range of intensities."""
    bin_width: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """Width of a grey level, in place of `bin_count`. Normal brain is 100; maps keep `bin_count`."""
    directions: Literal["averaged", "merged"] = "averaged"
    """Average the GLCM and GLRLM features of the 13 directions, or merge their matrices first."""
    local_intensity: bool = False
    """Add IBSI's intensity peaks, Moran's I and Geary's C, which take longer than all the rest."""
    log_sigmas_mm: tuple[Annotated[float, Field(ge=0.5, le=20)], ...] = ()
    """Also measure the Laplacian of Gaussian of every image, at each of these scales."""
    wavelet: str | None = None
    """Also measure the eight bands of this undecimated wavelet, by its PyWavelets name, such as `coif1`."""
    pyradiomics: str | None = None
    """A pyradiomics parameter file. Its features replace all of ours but volume and location."""
    surgical: bool = True
    """Add the surgical measures. A patient's page shows them either way."""
    atlases: tuple[str | PackedAtlas, ...] = ()
    """Your own atlases in MNI space, as files or folders. Each region gets its own columns."""

    @model_validator(mode="after")
    def _check_wavelet(self) -> Self:
        if self.wavelet is not None:
            import pywt

            if self.wavelet not in pywt.wavelist(kind="discrete"):
                raise ValueError(f"{self.wavelet!r} is no discrete wavelet; try haar, db2 or coif1")
        return self


class ModelSettings(Section):
    """The model and its validation."""

    kind: str = "svm"
    """`svm` (the paper's linear SVMs with forward selection), `logistic` (ridge) or `forest`."""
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
    combat: bool = False
    """Remove site effects with ComBat, inside the folds. Volumes and locations are left alone."""
    coverage: float = Field(default=0.9, ge=0.5, lt=1)
    """The share of patients whose prediction set should hold their true class."""
    clinical: tuple[str, ...] = Field(default=())
    """Columns of the label table, such as age, that form a baseline for the model to beat."""
    exclude: tuple[str, ...] = Field(default=())
    """Features to leave out, by name or by a pattern such as `glcm_*`."""


Scale = Literal["counts", "tpm", "intensity", "log", "ratio"]
GenesIn = Literal["rows", "columns"]
Harmonization = Literal["zscore", "rank", "xpn", "dwd"]
FitMethod = Literal["centroid", "pam", "lad", "svm", "rank-knn"]
DiscoverMethod = Literal["nmf", "kmeans", "som", "kmeans+som"]
GeneSelection = Literal["variance", "pca"]
EnrichMethod = Literal["gsea", "ssgsea"]


class ExpressionSettings(Section):
    """Reading expression matrices, and finding, fitting and calling subtypes."""

    scale: Scale | None = None
    """What the values are: `counts`, `tpm`, unlogged `intensity`, `log` or log `ratio`. Unset: recognised."""
    genes_in: GenesIn | None = None
    """Whether genes are in `rows` or `columns`. Unset: recognised."""
    collapse: Literal["mean", "highest"] = Field(default="mean")
    """Rows of one gene are averaged on the log scale, or the row with the `highest` mean is kept."""

    signature: str = Field(default="verhaak")
    """`verhaak`, `gbm3`, `li-og`, `ccrcc`, or a signature.zip."""
    harmonize: Harmonization | None = None
    """How a cohort is brought to another's scale: `zscore`, `rank`, `xpn` or `dwd`. Unset: chosen for you."""
    assume_mixed: bool = False
    """Centre genes on the cohort even if it looks like one class, or is small."""
    xpn_gene_clusters: int = Field(default=10, ge=1, le=100)
    """XPN's number of gene clusters."""
    xpn_sample_clusters: int = Field(default=4, ge=2, le=20)
    """XPN's number of sample clusters."""
    xpn_repeats: int = Field(default=30, ge=1, le=1000)
    """Clusterings over which XPN is averaged."""

    fit_method: FitMethod = Field(default="centroid")
    """`centroid`, `pam`, `lad`, `svm` or `rank-knn`."""
    folds: int = Field(default=10, ge=2, le=1000)
    """Cross-validation folds; fewer if a class has fewer patients."""
    genes_per_class: int = Field(default=50, ge=1)
    """Genes kept for each class by a moderated t statistic. Not used by PAM, or with a gene list."""
    pam_threshold: float | None = Field(default=None, ge=0)
    """PAM's shrinkage. Unset: the largest with the fewest errors in an inner cross-validation."""
    svm_cost: float = Field(default=1.0, gt=0)
    """The SVM's C."""
    svm_gamma: float | None = Field(default=None, gt=0)
    """The RBF kernel's gamma. Unset: one over the number of genes."""
    lad_homogeneity: float = Field(default=0.9, gt=0.5, le=1)
    """Of the samples that meet a LAD pattern, the share that must be of its class."""
    lad_prevalence: float = Field(default=0.9, gt=0, le=1)
    """The share of its class that a LAD pattern must cover. Lowered until the patterns cover the class."""
    neighbours: int = Field(default=5, ge=1, le=100)
    """Voters in `rank-knn`."""
    sets_per_class: int = Field(default=24, ge=1)
    """Gene sets that `rank-knn` keeps for each class."""
    min_set_size: int | None = Field(default=None, ge=1)
    """Fewest measured genes in a gene set. Unset: 20 for `rank-knn`, 15 for `enrich`."""
    max_set_size: int | None = Field(default=None, ge=1)
    """Most measured genes in a gene set. Unset: 100 for `rank-knn`, 500 for `enrich`."""

    discover_method: DiscoverMethod = Field(default="nmf")
    """`nmf`, `kmeans`, `som`, or `kmeans+som`, which pools the two as Brannon 2010 does."""
    k: str = Field(default="2-5", pattern=r"^\s*\d{1,3}(\s*[-,]\s*\d{1,3})*\s*$")
    """Numbers of clusters to try: `3`, `2-5` or `2,4,6`."""
    runs: int | None = Field(default=None, ge=2, le=100_000)
    """Clusterings in each consensus. Unset: 30 for NMF, otherwise 300."""
    select: GeneSelection = Field(default="variance")
    """Cluster on the genes of highest `variance`, or on those that load most on the main `pca` components."""
    top_genes: int | None = Field(default=None, ge=2)
    """Genes kept by variance. Unset: 5,000 for NMF, otherwise 1,000."""

    enrich_method: EnrichMethod | None = None
    """How gene sets are scored. Unset: `gsea` if there are labels, otherwise `ssgsea`."""
    permutations: int = Field(default=1000, ge=10, le=20_000)
    """Label permutations in SAM and GSEA."""
    fdr: float = Field(default=0.05, gt=0, lt=1)
    """The false discovery rate at which a gene or gene set is called significant."""


class Settings(Section):
    """A study's settings, which any function takes as `config` in place of a study file.

    Parameters
    ----------
    seed : int
    decimal : str
    cases, preprocess, engines, segment, features, pages, model, expression, execution : dict
        The tables of a study file, as the manual's page on settings lists them.

    Examples
    --------
    >>> rg.Settings(features={"set": "full"}).features.bin_count
    16
    """

    seed: int = Field(default=0, ge=0, lt=2**32)
    """Seeds folds, permutations and clustering. It never changes image features."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark of numbers such as 1.234, where a table leaves it open. Unset: those are refused."""
    cases: CaseSettings = Field(default_factory=CaseSettings)
    preprocess: PreprocessSettings = Field(default_factory=PreprocessSettings)
    engines: EngineSettings = Field(default_factory=EngineSettings)
    segment: SegmentSettings = Field(default_factory=SegmentSettings)
    features: FeatureSettings = Field(default_factory=FeatureSettings)
    pages: PageSettings = Field(default_factory=PageSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    expression: ExpressionSettings = Field(default_factory=ExpressionSettings)
    execution: ExecutionSettings = Field(default_factory=ExecutionSettings)
