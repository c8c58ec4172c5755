from itertools import permutations

import pytest

from radiogenomics import InputError, Settings, survival
from radiogenomics.io.config import write_run_file
from radiogenomics.study.guards import guard_folder


@pytest.mark.parametrize(("first", "second"), list(permutations(["train", "survival", "expression fit"], 2)))
def test_a_command_may_repeat_itself_but_not_replace_anothers_results(tmp_path, first, second):
    write_run_file(tmp_path, Settings(), first)
    guard_folder(tmp_path, first, [], [])
    with pytest.raises(InputError, match=f"results of `{first}`"):
        guard_folder(tmp_path, second, [], [])


def test_a_study_file_that_the_user_named_run_toml_is_kept(tmp_path):
    (tmp_path / "run.toml").write_text("seed = 3  # mine")
    with pytest.raises(InputError, match="is yours"):
        survival(tmp_path / "t.csv", tmp_path, time="t", event="e", group="g", config=tmp_path / "run.toml")
    assert (tmp_path / "run.toml").read_text() == "seed = 3  # mine"
