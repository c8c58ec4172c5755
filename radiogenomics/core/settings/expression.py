"""Reading expression matrices, and finding, fitting and calling subtypes."""

from typing import Literal

from pydantic import Field

from radiogenomics.core.settings.section import Section

Scale = Literal["counts", "tpm", "intensity", "log", "ratio"]
GenesIn = Literal["rows", "columns"]
Harmonization = Literal["zscore", "rank", "xpn", "dwd"]
FitMethod = Literal["centroid", "pam", "lad", "svm", "rank-knn"]
DiscoverMethod = Literal["nmf", "kmeans", "som", "kmeans+som"]
GeneSelection = Literal["variance", "pca"]
EnrichMethod = Literal["gsea", "ssgsea"]


class ExpressionSettings(Section):
    """Reading expression matrices, and finding, fitting and calling subtypes."""

    scale: Scale | None = Field(default=None)
    """What the values are: `counts`, `tpm`, unlogged `intensity`, `log` or log `ratio`. Unset: recognised."""
    genes_in: GenesIn | None = Field(default=None)
    """Whether genes are in `rows` or `columns`. Unset: recognised."""
    collapse: Literal["mean", "highest"] = Field(default="mean")
    """Rows of one gene are averaged on the log scale, or the row with the `highest` mean is kept."""

    signature: str = Field(default="verhaak")
    """`verhaak`, `gbm3`, `li-og`, `ccrcc`, or a signature.zip."""
    harmonize: Harmonization | None = Field(default=None)
    """How a cohort is brought to another's scale: `zscore`, `rank`, `xpn` or `dwd`. Unset: chosen for you."""
    assume_mixed: bool = Field(default=False)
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

    enrich_method: EnrichMethod | None = Field(default=None)
    """`gsea` or `ssgsea`. Unset: GSEA if there are labels."""
    permutations: int = Field(default=1000, ge=10, le=20_000)
    """Label permutations in SAM and GSEA."""
    fdr: float = Field(default=0.05, gt=0, lt=1)
    """The false discovery rate at which a gene or gene set is called significant."""
