import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.duration.survfunc import SurvfuncRight

from radiogenomics import InputError
from radiogenomics.stats.survival import cox, kaplan_meier, median_survival


def cohort(count=600):
    rng = np.random.default_rng(0)
    group, age = rng.choice(["a", "b"], count), rng.normal(60, 10, count)
    death, end = rng.exponential(np.exp(-0.7 * (group == "b") - 0.03 * (age - 60))), rng.uniform(0, 3, count)
    columns = {"time": np.minimum(death, end), "event": death < end, "age": age}
    return pd.DataFrame({"group": pd.Categorical(group, ["a", "b", "c"], ordered=True), **columns})


@given(st.lists(st.tuples(st.integers(0, 12), st.booleans()), min_size=1, max_size=40))
def test_kaplan_meier_matches_statsmodels(rows):
    patients = pd.DataFrame([*rows, (3, True), (20, False)], columns=["time", "event"]).assign(group="a")
    curve, expected = (
        kaplan_meier(patients).query("events > 0"),
        SurvfuncRight(patients["time"], patients["event"]),
    )
    np.testing.assert_allclose(curve["survival"], expected.surv_prob)
    np.testing.assert_array_equal(curve["at_risk"], expected.n_risk)
    half_width = 1.959964 * expected.surv_prob_se / expected.surv_prob / np.log(expected.surv_prob)
    np.testing.assert_allclose(curve["ci_upper"], expected.surv_prob ** np.exp(half_width), rtol=1e-6)


def test_the_median_of_a_curve_that_rests_on_a_half_is_the_middle_of_the_step():
    assert (
        median_survival(kaplan_meier(pd.DataFrame({"time": [1, 2, 4, 9], "event": True, "group": "a"}))) == 3
    )


def test_cox_recovers_planted_hazards():
    patients = cohort()
    terms = cox(patients, patients[["group", "age"]]).set_index("term")
    assert terms["coefficient"].to_dict() == pytest.approx({"group=b": 0.7, "age": 0.03}, rel=0.25)


def test_a_group_without_events_gets_no_ratio_and_moves_no_other():
    patients = cohort(100)
    extended = pd.concat([patients, patients[:9].assign(event=False)], ignore_index=True)
    extended.loc[100:, "group"] = "c"
    ratios = cox(extended, extended[["group"]])["hazard_ratio"]
    assert ratios[0] == pytest.approx(cox(patients, patients[["group"]])["hazard_ratio"][0])
    assert np.isnan(ratios[1])


def test_groups_that_do_not_overlap_in_time_get_no_ratio():
    patients = pd.DataFrame(
        {"time": range(10), "event": True, "group": pd.Categorical(list("aaaaabbbbb"), ordered=True)}
    )
    assert cox(patients, patients[["group"]])["hazard_ratio"].isna().all()


def test_a_covariate_that_repeats_another_is_refused():
    patients = cohort(50)
    with pytest.raises(InputError, match="cannot be told apart"):
        cox(patients, patients[["group", "age"]].assign(months=patients["age"] * 12))
