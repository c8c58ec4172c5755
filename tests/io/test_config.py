import pytest

from radiogenomics.core.errors import InputError
from radiogenomics.io.config import resolve_settings
from radiogenomics.io.results.run_file import read_record, write_run_file


def test_options_beat_the_file_and_a_run_file_repeats_its_run(tmp_path):
    (tmp_path / "study.toml").write_text("seed = 3\n[preprocess]\ndenoise = false\nspacing_mm = 2\n")
    settings = resolve_settings(
        tmp_path / "study.toml", seed=None, preprocess={"spacing_mm": 3, "denoise": None}
    )
    assert (settings.seed, settings.preprocess.denoise, settings.preprocess.spacing_mm) == (3, False, 3)
    write_run_file(tmp_path / "run.toml", settings, {}, {"synthetic": True})
    assert resolve_settings(tmp_path / "run.toml") == settings
    assert read_record(tmp_path)["synthetic"] is True


@pytest.mark.parametrize(
    ("text", "cause"), [("[preprocess]\ndenoize = 1", "denoize"), ("seed = ", "TOML"), ("seed = -1", "seed")]
)
def test_a_bad_study_file_is_named_with_its_fault(tmp_path, text, cause):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(InputError, match=rf"study\.toml.*{cause}"):
        resolve_settings(tmp_path / "study.toml")
