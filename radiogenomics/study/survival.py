"""`survival`: do the groups differ in how long patients live?"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from radiogenomics.cohort.follow_up import read_follow_up
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.io.config import settings_from
from radiogenomics.io.expression.matrix import input_checksums
from radiogenomics.io.files import write_bytes, write_json
from radiogenomics.io.results import layout
from radiogenomics.io.tables.ours import write_table
from radiogenomics.options import SurvivalOptions, command, input_files
from radiogenomics.report.page import figure_png
from radiogenomics.report.survival import survival_figure, survival_sections
from radiogenomics.stats.survival import cox, kaplan_meier, log_rank, median_survival
from radiogenomics.study.folder.owner import open_folder


@dataclass(frozen=True)
class Survival:
    cox: pd.DataFrame
    curves: pd.DataFrame
    groups: pd.DataFrame
    metrics: dict[str, Any]


@command
def survival(table: Path | str, out: Path | str, **options: Unpack[SurvivalOptions]) -> Survival:
    """Kaplan-Meier curves, a log-rank test and a Cox model of `group`, adjusted for any `covariates`.

    The group is a column of `table`, or of `groups`: a subtypes.csv, clusters.csv or predictions.csv.

    Parameters
    ----------
    table : path
        A clinical table with a row for each patient.
    out : path
        The folder for the results.
    **options
        Those of the command.

    Returns
    -------
    Survival
        With the tables `.cox`, `.curves` and `.groups`, and the `.metrics`.

    Examples
    --------
    >>> found = rg.survival("labels.csv", "survival", time="days", event="status", group="subtype")
    >>> len(found.groups)
    4
    """
    settings, inputs = settings_from(options, SurvivalOptions), input_files(options, table=table)
    time, group = options["time"], options["group"]
    with open_folder(out, "survival", ["survival"], inputs.values(), options) as folder:
        follow_up = read_follow_up(Path(table), options, settings)
        notes = list(follow_up.notes)
        result = _analyse(follow_up.patients, group, follow_up.covariates, notes)
        folder.reporter.say_all(notes)
        write_table(folder.staged("cox.csv"), result.cox)
        write_table(folder.staged("kaplan_meier.csv"), result.curves)
        write_table(folder.staged("groups.csv"), result.groups)
        write_json(folder.staged(layout.METRICS_FILE), result.metrics)
        figure = figure_png(survival_figure(result.curves, time, result.metrics["logrank_p"]))
        write_bytes(folder.staged("kaplan_meier.png"), figure)
        sections = survival_sections(figure, result.groups, result.cox, notes)
        folder.finish("survival", settings, f"Survival by {group}", sections, inputs=input_checksums(inputs))
        return result


def _analyse(
    patients: pd.DataFrame, group: str, covariates: dict[str, pd.Series], notes: list[str]
) -> Survival:
    curves, (chi_squared, p_value) = kaplan_meier(patients), log_rank(patients)
    summary = patients.groupby("group")["event"].agg(n="size", events="sum")
    summary["median_survival"] = curves.groupby("group").apply(median_survival)
    predictors = pd.DataFrame({group: patients["group"], **covariates})
    complete = predictors.notna().all(axis=1)
    if not patients["event"][complete].any():
        raise InputError(f"No patient with an event has all of {some(list(covariates))}.")
    terms = cox(patients[complete], predictors[complete])
    if covariates:
        alone = cox(patients, predictors[[group]]).set_index("term")["hazard_ratio"]
        terms["unadjusted_hazard_ratio"] = terms["term"].map(alone)
    events = int(patients["event"].sum())
    notes.append(f"{len(patients)} patients, {events} events. Log-rank p = {p_value:.2g}.")
    if not complete.all():
        notes.append(f"The Cox model leaves out {(~complete).sum()} patients who lack a covariate.")
    for term in terms.itertuples():
        against = f" against {term.baseline}" if pd.notna(term.baseline) else " per unit"
        notes.append(
            f"{term.term}: no finite hazard ratio, for want of events on one side."
            if pd.isna(term.hazard_ratio)
            else f"{term.term}{against}: hazard ratio {term.hazard_ratio:.3g} "
            f"({term.ci_lower:.3g} to {term.ci_upper:.3g})."
        )
    metrics = {"n": len(patients), "events": events, "logrank_chi2": chi_squared, "logrank_p": p_value}
    return Survival(terms, curves, summary.reset_index(), metrics)
