"""The expression and survival commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from radiogenomics.cli.calls import call
from radiogenomics.cli.expression_options import (
    AssumeMixed,
    Classes,
    GeneSets,
    GenesIn,
    Harmonize,
    Matrix,
    Permutations,
    Probes,
    Reference,
    Scale,
    SignatureName,
)
from radiogenomics.cli.options import (
    ConfigFile,
    IdColumn,
    Ids,
    Jobs,
    Labels,
    Out,
    PatientColumn,
    Seed,
    Target,
)

app = Typer()
expression = Typer(no_args_is_help=True, help="Find, fit and call subtypes from gene expression.")
app.add_typer(expression, name="expression")


@expression.command()
def classify(
    matrix: Matrix,
    out: Out,
    signature: SignatureName = None,
    reference: Reference = None,
    harmonize: Harmonize = None,
    assume_mixed: AssumeMixed = None,
    gene_sets: GeneSets = None,
    probes: Probes = None,
    scale: Scale = None,
    genes_in: GenesIn = None,
    config: ConfigFile = None,
    jobs: Jobs = None,
    seed: Seed = None,
) -> None:
    """Call each sample's subtype. Writes subtypes.csv."""
    call("classify_expression", locals())


@expression.command()
def fit(
    matrix: Matrix,
    out: Out,
    target: Target = None,
    labels: Labels = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="centroid (default), pam, lad, svm or rank-knn.")
    ] = None,
    subtarget: Annotated[
        str | None, Option(metavar="COLUMN", help="Subclasses within the classes, for a second level.")
    ] = None,
    genes: Annotated[
        str | None, Option(metavar="FILE", help="Use these genes: a text file, or lists.gmt:NAME.")
    ] = None,
    genes_per_class: Annotated[
        int | None, Option(metavar="N", help="Genes to select for each class. Default: 50.")
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="X", help="PAM's shrinkage. Default: cross-validated.")
    ] = None,
    gene_sets: GeneSets = None,
    set_pvalues: Annotated[
        Path | None, Option(metavar="TABLE", help="For rank-knn: each gene set's p-value for each class.")
    ] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Cross-validation folds. Default: 10.")] = None,
    id_column: IdColumn = None,
    patient_column: PatientColumn = None,
    ids: Ids = None,
    probes: Probes = None,
    scale: Scale = None,
    genes_in: GenesIn = None,
    config: ConfigFile = None,
    jobs: Jobs = None,
    seed: Seed = None,
) -> None:
    """Train and cross-validate a signature. Writes signature.zip."""
    call("fit_signature", locals())


@expression.command()
def discover(
    matrix: Matrix,
    out: Out,
    method: Annotated[
        str | None, Option(metavar="NAME", help="nmf (default), kmeans, som or kmeans+som.")
    ] = None,
    k: Annotated[str | None, Option("--k", metavar="2-5", help="Numbers of clusters to try.")] = None,
    runs: Annotated[
        int | None, Option(metavar="N", help="Clusterings in each consensus. Default: 30 for NMF, else 300.")
    ] = None,
    select: Annotated[
        str | None, Option(metavar="variance|pca", help="How genes are chosen. Default: variance.")
    ] = None,
    top_genes: Annotated[
        int | None, Option(metavar="N", help="Genes kept by variance. Default: 5000 for NMF, else 1000.")
    ] = None,
    within: Annotated[
        str | None, Option(metavar="CLASS", help="Cluster only this class of --labels and --target.")
    ] = None,
    labels: Labels = None,
    target: Target = None,
    id_column: IdColumn = None,
    ids: Ids = None,
    probes: Probes = None,
    scale: Scale = None,
    genes_in: GenesIn = None,
    config: ConfigFile = None,
    jobs: Jobs = None,
    seed: Seed = None,
) -> None:
    """Find subtypes by consensus clustering. Writes clusters.csv."""
    call("discover_subtypes", locals())


@expression.command()
def compare(
    matrix: Matrix,
    out: Out,
    target: Target = None,
    labels: Labels = None,
    classes: Classes = None,
    permutations: Permutations = None,
    id_column: IdColumn = None,
    patient_column: PatientColumn = None,
    ids: Ids = None,
    probes: Probes = None,
    scale: Scale = None,
    genes_in: GenesIn = None,
    config: ConfigFile = None,
    jobs: Jobs = None,
    seed: Seed = None,
) -> None:
    """Find genes that differ between classes, by SAM. Writes genes.csv."""
    call("compare_expression", locals())


@expression.command()
def enrich(
    matrix: Matrix,
    out: Out,
    gene_sets: Annotated[Path, Option(metavar="GMT", help="The gene sets to test.")],
    method: Annotated[
        str | None, Option(metavar="gsea|ssgsea", help="Default: gsea with labels, else ssgsea.")
    ] = None,
    target: Target = None,
    labels: Labels = None,
    classes: Classes = None,
    permutations: Permutations = None,
    min_size: Annotated[int | None, Option(metavar="N", help="Smallest gene set. Default: 15.")] = None,
    max_size: Annotated[int | None, Option(metavar="N", help="Largest gene set. Default: 500.")] = None,
    id_column: IdColumn = None,
    patient_column: PatientColumn = None,
    ids: Ids = None,
    probes: Probes = None,
    scale: Scale = None,
    genes_in: GenesIn = None,
    config: ConfigFile = None,
    jobs: Jobs = None,
    seed: Seed = None,
) -> None:
    """Score gene sets between classes (GSEA) or in each sample (ssGSEA). Writes gsea.csv or ssgsea.csv."""
    call("enrich_expression", locals())


@expression.command()
def harmonize(
    matrices: Annotated[list[Path], Argument(metavar="MATRIX...", help="One matrix for each platform.")],
    out: Out,
    method: Annotated[str | None, Option(metavar="NAME", help="zscore (default), rank, xpn or dwd.")] = None,
    probes: Probes = None,
    scale: Scale = None,
    genes_in: GenesIn = None,
    config: ConfigFile = None,
    jobs: Jobs = None,
    seed: Seed = None,
) -> None:
    """Join cohorts from different platforms. Writes harmonized.csv."""
    call("harmonize_expression", locals())


@app.command()
def survival(
    table: Annotated[Path, Argument(metavar="TABLE", help="A clinical table with a row for each patient.")],
    out: Out,
    time: Annotated[
        str, Option(metavar="COLUMN", help="Time to the event or last follow-up; or A,B for both.")
    ],
    event: Annotated[str, Option(metavar="COLUMN", help="1 or dead for an event; 0 or alive for none.")],
    group: Annotated[str, Option(metavar="COLUMN", help="The groups to compare.")],
    groups: Annotated[
        Path | None,
        Option("--groups", "--labels", metavar="TABLE", help="Take --group from here, such as subtypes.csv."),
    ] = None,
    covariates: Annotated[
        list[str] | None,
        Option("--covariates", "--covariate", metavar="A,B", help="Columns that the Cox model adjusts for."),
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="GROUP", help="The group of hazard ratio 1. Default: the first by name.")
    ] = None,
    id_column: IdColumn = None,
    patient_column: PatientColumn = None,
    ids: Ids = None,
    config: ConfigFile = None,
    jobs: Jobs = None,
    seed: Seed = None,
) -> None:
    """Compare survival between groups: Kaplan-Meier, log-rank and Cox. Writes cox.csv."""
    call("survival", locals())
