"""Every command's options, each declared once for the command line, for Python and for the manual."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Required, TypedDict, cast, get_args, get_type_hints

from radiogenomics.core.ids import split_names
from radiogenomics.core.progress import Reporter
from radiogenomics.core.settings import Settings

File = Path | str | None
Config = Settings | File
_INPUT_FILES = ("expression", "labels", "ids", "probes", "gene_sets", "reference", "set_pvalues", "groups")


class Option(NamedTuple):
    usage: str  # its flags, then a name for its value: N is whole, X a number, and none a switch
    meaning: str = ""
    sets: str = ""  # a setting, as `section.name`; its description is then the option's
    convert: Callable[[Any], Any] = lambda value: value  # to that setting's form
    many: bool = False

    @property
    def help(self) -> str:
        if not self.sets:
            return self.meaning
        section, _, name = self.sets.rpartition(".")
        table: Any = Settings.model_fields[section].annotation if section else Settings
        field = table.model_fields[name]
        text = " ".join(str(field.description).replace("`", "").replace("Unset:", "Default:").split())
        return f"{text} Default: {field.default}." if field.default else text


def declared(options: type) -> dict[str, Option]:
    """The options of one of these TypedDicts, by their names in Python."""
    hints = {name: get_args(hint) for name, hint in get_type_hints(options, include_extras=True).items()}
    # Required[...] wraps the annotated type.
    return {name: parts[-1] if len(parts) > 1 else get_args(parts[0])[-1] for name, parts in hints.items()}


def command[Function: Callable[..., Any]](function: Function) -> Function:
    """Make a function's `**options` act as the keywords that they declare, in calls and in `help`."""
    *positional, rest = (signature := inspect.signature(function)).parameters.values()
    options, required = declared(kind := get_args(rest.annotation)[0]), kind.__required_keys__
    keywords = [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=rest.empty if name in required else None)
        for name in options
    ]
    expanded = signature.replace(parameters=[*positional, *keywords])

    @wraps(function)
    def checked(*arguments: Any, **given: Any) -> Any:
        expanded.bind(*arguments, **given)
        return function(*arguments, **given)

    listed = "\n".join(f"{name}\n    {option.help}" for name, option in options.items())
    checked.__doc__ = (inspect.getdoc(function) or "").replace("**options\n    Those of the command.", listed)
    cast(Any, checked).__signature__ = expanded
    return cast(Function, checked)


def input_files(options: Mapping[str, Any], **others: Any) -> dict[str, Path]:
    """The files that the options name, and these others, by role."""
    given = {name: options.get(name) for name in _INPUT_FILES} | others
    return {role: Path(path) for role, path in given.items() if isinstance(path, str | PathLike) and path}


class Reporting(TypedDict, total=False):
    config: Annotated[Config, Option("--config FILE", "Study file, or a run.toml.")]
    reporter: Annotated[
        Reporter, Option("", "Receives the messages and the progress. By default none is shown.")
    ]


class Common(Reporting, total=False):
    jobs: Annotated[int | None, Option("--jobs N", sets="execution.jobs")]
    seed: Annotated[int | None, Option("--seed N", sets="seed")]


def _mark_name(mark: str) -> str:
    return {".": "point", ",": "comma"}.get(mark, mark)


class Numbers(TypedDict, total=False):
    decimal: Annotated[str | None, Option("--decimal point|comma", sets="decimal", convert=_mark_name)]


class Ids(Numbers, total=False):
    id_column: Annotated[
        str | None, Option("--id COLUMN", "Column of ids. Default: the one that matches most.")
    ]
    ids: Annotated[File, Option("--ids TABLE", "Links patients, cases and samples whose names differ.")]


class Patients(Ids, total=False):
    patient_column: Annotated[str | None, Option("--patient COLUMN", "Column of patient ids.")]


class Labels(TypedDict, total=False):
    labels: Annotated[Any, Option("--labels TABLE", "Table that holds the labels.")]
    target: Annotated[str | None, Option("--target COLUMN", "Its column to predict.")]


GeneSets = Annotated[File, Option("--gene-sets GMT", "Gene sets, in the samples' species.")]


class Matrix(Numbers, Common, total=False):
    probes: Annotated[File, Option("--probes TABLE", "Gives each probe's gene.")]
    scale: Annotated[str | None, Option("--scale NAME", sets="expression.scale")]
    genes_in: Annotated[str | None, Option("--genes-in rows|columns", sets="expression.genes_in")]


class ClassifyOptions(Matrix, total=False):
    """Call each sample's subtype. Writes subtypes.csv."""

    signature: Annotated[
        File,
        Option("--signature NAME|FILE", sets="expression.signature", convert=lambda path: Path(path).name),
    ]
    reference: Annotated[
        File, Option("--reference MATRIX", "A mixed cohort of the same platform to centre genes on.")
    ]
    harmonize: Annotated[str | None, Option("--harmonize NAME", sets="expression.harmonize")]
    assume_mixed: Annotated[bool | None, Option("--assume-mixed", sets="expression.assume_mixed")]
    gene_sets: GeneSets


class FitOptions(Labels, Patients, Matrix, total=False):
    """Train and cross-validate a signature. Writes signature.zip."""

    method: Annotated[str | None, Option("--method NAME", sets="expression.fit_method")]
    subtarget: Annotated[
        str | None, Option("--subtarget COLUMN", "Subclasses within the classes, for a second level.")
    ]
    genes: Annotated[File, Option("--genes FILE", "Use these genes: a text file, or lists.gmt:NAME.")]
    genes_per_class: Annotated[int | None, Option("--genes-per-class N", sets="expression.genes_per_class")]
    threshold: Annotated[float | None, Option("--threshold X", sets="expression.pam_threshold")]
    gene_sets: GeneSets
    set_pvalues: Annotated[
        File, Option("--set-pvalues TABLE", "For rank-knn: each gene set's p-value for each class.")
    ]
    folds: Annotated[int | None, Option("--folds N", sets="expression.folds")]


class DiscoverOptions(Labels, Ids, Matrix, total=False):
    """Find subtypes by consensus clustering. Writes clusters.csv."""

    method: Annotated[str | None, Option("--method NAME", sets="expression.discover_method")]
    k: Annotated[str | int | None, Option("--k 2-5", sets="expression.k", convert=str)]
    runs: Annotated[int | None, Option("--runs N", sets="expression.runs")]
    select: Annotated[str | None, Option("--select variance|pca", sets="expression.select")]
    top_genes: Annotated[int | None, Option("--top-genes N", sets="expression.top_genes")]
    within: Annotated[
        str | None, Option("--within CLASS", "Cluster only this class of --labels and --target.")
    ]


class CompareOptions(Labels, Patients, Matrix, total=False):
    """Find genes that differ between classes, by SAM. Writes genes.csv."""

    classes: Annotated[
        str | None, Option("--classes A[,B]", "Compare A with B, or with the rest. Default: every class.")
    ]
    permutations: Annotated[int | None, Option("--permutations N", sets="expression.permutations")]


class EnrichOptions(CompareOptions, total=False):
    """Score gene sets between classes (GSEA) or in each sample (ssGSEA). Writes gsea.csv or ssgsea.csv."""

    gene_sets: Required[Annotated[Path | str, Option("--gene-sets GMT", "The gene sets to test.")]]
    method: Annotated[str | None, Option("--method gsea|ssgsea", sets="expression.enrich_method")]
    min_size: Annotated[int | None, Option("--min-size N", sets="expression.min_set_size")]
    max_size: Annotated[int | None, Option("--max-size N", sets="expression.max_set_size")]


class HarmonizeOptions(Matrix, total=False):
    """Join cohorts from different platforms. Writes harmonized.csv."""

    method: Annotated[str | None, Option("--method NAME", sets="expression.harmonize")]


class SurvivalOptions(Patients, Common, total=False):
    """Compare survival between groups: Kaplan-Meier, log-rank and Cox. Writes cox.csv."""

    time: Required[
        Annotated[str, Option("--time COLUMN", "Time to the event or last follow-up; or A,B for both.")]
    ]
    event: Required[Annotated[str, Option("--event COLUMN", "1 or dead for an event; 0 or alive for none.")]]
    group: Required[Annotated[str, Option("--group COLUMN", "The groups to compare.")]]
    groups: Annotated[
        File, Option("--groups --labels TABLE", "Take --group from here, such as subtypes.csv.")
    ]
    covariates: Annotated[
        Iterable[str] | None,
        Option("--covariates --covariate A,B", "Columns that the Cox model adjusts for.", many=True),
    ]
    baseline: Annotated[
        str | None, Option("--baseline GROUP", "The group of hazard ratio 1. Default: the first by name.")
    ]


def _absolute(path: Path | str) -> str:
    """A path in a study file is relative to that file, but one in an option is not."""
    return str(Path(path).resolve())


def _all_absolute(paths: Sequence[Path | str]) -> list[str] | None:
    return [*map(_absolute, paths)] or None


def _if_on(switch: bool) -> bool | None:
    """A switch that is off leaves the study file's value."""
    return switch or None


def _listed(names: Iterable[str] | str) -> list[str] | None:
    return [*split_names(names)] or None


def _kind(model: Any) -> str:
    return model if isinstance(model, str) else type(model).__name__


class Cases(TypedDict, total=False):
    segment: Annotated[bool | None, Option("--segment", sets="segment.ignore_supplied", convert=_if_on)]
    masks: Annotated[
        File,
        Option("--masks DIR", "Masks named by case, as nnU-Net writes them. They beat any beside the scans."),
    ]
    label_scheme: Annotated[str | None, Option("--label-scheme NAME", sets="cases.label_scheme")]
    sequences: Annotated[
        Sequence[str] | str | None,
        Option("--sequences T1Gd,FLAIR", sets="preprocess.sequences", convert=_listed, many=True),
    ]


class CheckOptions(Cases, Reporting, total=False):
    """Show the cases and sequences found, what will be done to each, and what is wrong. Reads headers only.

    A manifest is a table of case_id, patient_id, site, date, surgery_date, T1, T1Gd, T2, FLAIR and mask,
    with paths relative to it.
    """

    manifest: Annotated[File, Option("--manifest FILE", "Write the choices to a table that you can edit.")]


class Processing(Cases, Common, total=False):
    dicom_seg: Annotated[bool | None, Option("--dicom-seg", sets="pages.dicom_seg", convert=_if_on)]
    scheduler: Annotated[str | None, Option("--scheduler ADDRESS", sets="execution.scheduler")]


class ExtractOptions(Processing, total=False):
    """Turn scans into features. Run it again to go on where it stopped, or to redo what has changed."""

    features: Annotated[str | None, Option("--features paper|full", sets="features.set")]
    pyradiomics: Annotated[File, Option("--pyradiomics FILE", sets="features.pyradiomics", convert=_absolute)]
    atlases: Annotated[
        Sequence[Path | str] | None,
        Option("--atlas PATH", sets="features.atlases", convert=_all_absolute, many=True),
    ]


class Sites(Labels, Patients, total=False):
    site_column: Annotated[str | None, Option("--site COLUMN", "Column of hospitals.")]


class TrainOptions(Sites, Common, total=False):
    """Cross-validate a model, test it against chance, and save it."""

    model: Annotated[Any, Option("--model KIND", sets="model.kind", convert=_kind)]
    repeats: Annotated[int | None, Option("--repeats N", sets="model.repeats")]
    permutations: Annotated[int | None, Option("--permutations N", sets="model.permutations")]
    combat: Annotated[bool | None, Option("--combat/--no-combat", sets="model.combat")]
    clinical: Annotated[
        Sequence[str] | str | None,
        Option(
            "--clinical COLUMNS",
            sets="model.clinical",
            convert=_listed,
            many=True,
        ),
    ]


class PredictOptions(Sites, Processing, total=False):
    """Call new patients. With --labels, validate the model on them."""


class DemoOptions(Common, total=False):
    """Do the main job on a generated cohort, in about a minute."""


class RunOptions(TrainOptions, ExtractOptions, ClassifyOptions, total=False):
    """The main job: extract, classify and train in one. Give --expression, or --labels and --target."""

    expression: Annotated[File, Option("--expression MATRIX", "Expression matrix to call the labels from.")]
