"""The label scheme of a cohort's masks. One without enhancement may say nothing of its own scheme."""

from collections import Counter
from collections.abc import Collection

from radiogenomics.core.case import CaseResult
from radiogenomics.core.regions import scheme_regions

FEWEST_VOTES, LEAST_SHARE = 2, 0.75
EVIDENCE = ("label_values", "label_scheme_seen")  # the measures that the choice rests on


def cohort_schemes(results: Collection[CaseResult]) -> dict[str, str]:
    """The scheme that most masks clearly show, for each other case whose mask could be in it.

    It depends only on what the scans show, and not on the scheme that a case was read by.
    """
    seen = {result.case_id: result.quality.measures.get("label_scheme_seen") for result in results}
    votes = Counter(str(scheme) for scheme in seen.values() if scheme)
    scheme, count = (votes.most_common(1) or [("brats", 0)])[0]
    if scheme == "brats" or count < max(FEWEST_VOTES, LEAST_SHARE * votes.total()):
        return {}
    values = {str(value) for value in scheme_regions(scheme)}
    return {
        result.case_id: scheme
        for result in results
        if seen[result.case_id] != scheme
        and (own := set(str(result.quality.measures.get("label_values", "")).split()))
        and own <= values
    }
