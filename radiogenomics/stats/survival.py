"""Kaplan-Meier curves, the log-rank test and Cox regression, for a table of `time`, `event` and `group`."""

import warnings

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr
from scipy.stats import CensoredData, ecdf
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import survdiff

from radiogenomics.core.errors import InputError

Z_95 = 1.959963984540054
# A standard error this large, per standard deviation of a term, means that its coefficient ran to infinity.
DIVERGED = 50


def kaplan_meier(patients: pd.DataFrame) -> pd.DataFrame:
    """For each group and time: those at risk, and survival with Greenwood's log-log interval."""
    curves = []
    for group, rows in patients.groupby("group", observed=True):
        curve = rows.groupby("time")["event"].agg(events="sum", leaving="size")
        curve.insert(0, "at_risk", curve["leaving"][::-1].cumsum()[::-1])
        curve["censored"] = curve.pop("leaving") - curve["events"]
        survival = ecdf(CensoredData.right_censored(rows["time"], ~rows["event"])).sf
        with warnings.catch_warnings(action="ignore"):  # the interval is undefined at one and at zero
            band = survival.confidence_interval(method="log-log")
        low, high = (
            np.where(survival.probabilities == 1, 1, side.probabilities) for side in (band.low, band.high)
        )
        curves.append(curve.assign(group=group, survival=survival.probabilities, ci_lower=low, ci_upper=high))
    table = pd.concat(curves).reset_index()
    return table[["group", *table.columns.drop("group")]]


def median_survival(curve: pd.DataFrame) -> float:
    """The first time with survival of a half or less; the middle of the step if it is exactly a half."""
    reached, passed = (curve["time"][curve["survival"] <= 0.5 + slack].min() for slack in (1e-9, -1e-9))
    return float(reached if np.isnan(passed) else (reached + passed) / 2)


def log_rank(patients: pd.DataFrame) -> tuple[float, float]:
    """Chi-squared and its p-value. A group that is gone before the first event has nothing to add."""
    first = patients["time"][patients["event"]].min()
    rows = patients[patients["time"] >= first]
    codes, groups = pd.factorize(rows["group"])
    try:
        if len(groups) > 1:
            chi_squared = float(survdiff(rows["time"].to_numpy(), rows["event"].to_numpy(int), codes)[0])
            return chi_squared, float(chdtrc(len(groups) - 1, chi_squared))
    except np.linalg.LinAlgError:
        pass
    raise InputError(
        "The groups are never at risk together when an event happens, so they cannot be compared."
    )


def cox(patients: pd.DataFrame, predictors: pd.DataFrame) -> pd.DataFrame:
    """Hazard ratios with Efron's ties: per unit of a number, or for a category against the first.

    A category without events has a hazard ratio of zero and no interval; its row is left empty. In that
    limit its patients drop out of the likelihood, so the other terms are fitted without them.
    """
    categorical = [name for name in predictors if isinstance(predictors[name].dtype, pd.CategoricalDtype)]
    informative = pd.Series(True, patients.index)
    for name in categorical:
        informative &= patients["event"].groupby(predictors[name], observed=True).transform("any")
    columns, baselines = {}, {}
    for name, column in predictors.items():
        if name not in categorical:
            columns[name] = column
            continue
        baseline = column[informative].min()
        for level in column.cat.remove_unused_categories().cat.categories.drop(baseline):
            columns[f"{name}={level}"], baselines[f"{name}={level}"] = column == level, baseline
    design = pd.DataFrame(columns, dtype=float)[informative]
    table = _fit(patients[informative], design.loc[:, design.std() > 0]).reindex(design.columns)
    coefficient, error = table["coefficient"], table["standard_error"]
    result = {
        "baseline": pd.Series(baselines, dtype=object).reindex(table.index),
        "hazard_ratio": np.exp(coefficient),
        "ci_lower": np.exp(coefficient - Z_95 * error),
        "ci_upper": np.exp(coefficient + Z_95 * error),
        "p_value": 2 * ndtr(-np.abs(coefficient / error)),
    }
    counts = {"n": len(patients), "events": int(patients["event"].sum())}
    return pd.DataFrame(result).join(table).assign(**counts).rename_axis("term").reset_index()


def _fit(patients: pd.DataFrame, design: pd.DataFrame) -> pd.DataFrame:
    if design.empty:
        return pd.DataFrame(columns=["coefficient", "standard_error"], dtype=float)
    scaled = ((design - design.mean()) / design.std()).to_numpy()
    problem = f"The Cox terms {', '.join(design.columns)} cannot be told apart. Leave out a covariate."
    if np.linalg.matrix_rank(scaled, tol=1e-6) < design.shape[1]:
        raise InputError(problem)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # divergence shows in the standard errors
        model = PHReg(patients["time"].to_numpy(), scaled, patients["event"].to_numpy(int), ties="efron")
        try:
            fit = model.fit(maxiter=25)
        except np.linalg.LinAlgError as error:
            raise InputError(problem) from error
        table = pd.DataFrame({"coefficient": fit.params, "standard_error": fit.bse}, design.columns)
    return table[table["standard_error"] < DIVERGED].div(design.std(), axis=0)
