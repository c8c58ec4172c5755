"""What a validation's results mean, in plain words."""

from radiogenomics.core.ids import some
from radiogenomics.model.metrics import Validation
from radiogenomics.stats.permutation import SIGNIFICANCE

BASELINE_NAMES = {
    "largest_class": "always calling the largest class",
    "volumes": "volumes alone",
    "clinical": "the clinical columns",
    "site": "knowing only the site",
}


def why_not_validated(validation: Validation, synthetic: bool) -> str:
    """Empty if the model is validated."""
    p, within_site = validation.permutation_p, validation.permutation_p_within_site
    if synthetic:
        return "It was trained on synthetic data."
    if p is None:
        return "It was not tested against chance."
    if p > SIGNIFICANCE:
        return f"It was not shown to be better than chance (p = {p:.2g})."
    if within_site is not None and within_site > SIGNIFICANCE:
        return f"Site alone can explain its result (p = {within_site:.2g} within sites)."
    return ""


def verdict(validation: Validation) -> list[str]:
    """Chance, the baselines and site, a line each."""
    return [
        _on_chance(validation),
        *_on_baselines(validation),
        *_on_accuracy(validation),
        *_on_site(validation),
    ]


def consequence(why_not: str) -> str:
    if why_not:
        return f"The model is not validated, so it calls nobody confident. {why_not}"
    return "The model is validated: it may call a patient confident."


def on_separators(names: list[str]) -> list[str]:
    doubt = (
        "each split a class from the rest without one error. If the label was derived from them, exclude them"
    )
    return [f"Check {some(names, 3)}: these {doubt}."] if names else []


def _on_chance(validation: Validation) -> str:
    name, p = validation.statistic, validation.permutation_p
    low, high = validation.intervals[name]
    score = (
        f"{name.replace('_', ' ')} {validation.measures[name]:.2f} (95% interval {low:.2f} to {high:.2f}) "
        f"on {validation.n} patients, where guessing gives {validation.guess.measures[name]:.2f}"
    )
    if p is None:
        return f"Not tested against chance: {score}."
    shuffles = len(validation.permutation_null)
    if shuffles + 1 < 1 / SIGNIFICANCE and p == 1 / (shuffles + 1):
        return f"Too few shuffles to tell from chance: {score}; {shuffles} can give no p under {p:.2g}."
    return f"{'Better' if p <= SIGNIFICANCE else 'Not better'} than chance: {score}; p = {p:.2g}."


def _on_baselines(validation: Validation) -> list[str]:
    groups: dict[str, list[str]] = {"Better than": [], "Not shown to be better than": [], "Worse than": []}
    for name, baseline in validation.baselines.items():
        standing = "Worse than" if baseline.lead_interval[1] < 0 else "Not shown to be better than"
        rival = f"{BASELINE_NAMES.get(name, name)} ({baseline.measures[validation.statistic]:.2f})"
        groups["Better than" if baseline.beaten else standing].append(rival)
    return [f"{standing}: {'; '.join(rivals)}." for standing, rivals in groups.items() if rivals]


def _on_accuracy(validation: Validation) -> list[str]:
    """With unequal classes, a lead in balanced accuracy can hide more wrong calls in all."""
    ours, largest = (one.measures.get("accuracy") or 0 for one in (validation, validation.guess))
    if validation.guess.beaten and ours < largest:
        return [f"Its plain accuracy, {ours:.2f}, is under the largest class's {largest:.2f}."]
    return []


def _on_site(validation: Validation) -> list[str]:
    p, within = validation.permutation_p, validation.permutation_p_within_site
    if validation.site is None:
        return ["With fewer than two hospitals known (--site), their mark on the result was not tested."]
    strength = f"Cramer's V between site and label is {validation.site.cramers_v:.2f}"
    if p is None or within is None or p > SIGNIFICANCE:
        return [f"{strength}, on a scale from 0 to 1."]
    if within > SIGNIFICANCE:
        return [
            f"Explained by site alone: labels shuffled within each site do as well (p = {within:.2g}).",
            f"{strength}.",
        ]
    return [f"Not explained by site: it also beats labels shuffled within each site (p = {within:.2g})."]
