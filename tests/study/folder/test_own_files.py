"""Only what we wrote is ever replaced or deleted."""

import json
import shutil
from contextlib import contextmanager
from itertools import permutations

import pytest

import radiogenomics
from radiogenomics import InputError
from radiogenomics.io.results import layout
from radiogenomics.study.demo import simulate_expression
from radiogenomics.study.folder.owner import open_folder
from radiogenomics.study.phantoms import LOOKS
from tests.study.folder.study import SETTINGS, link, snapshot

OUR_NAMES = {"t1": "T1", "t1ce": "T1Gd", "t2": "T2", "flair": "FLAIR", "seg": "segmentation"}


@contextmanager
def refused(study, match):
    before = snapshot(study.root)
    with pytest.raises(InputError, match=match):
        yield
    assert snapshot(study.root) == before


def named_like_ours(study, folder):
    folder.mkdir(parents=True)
    for old, new in OUR_NAMES.items():
        shutil.copy(study.mri / "P01" / f"{old}.nii.gz", folder / f"{new}.nii.gz")
    return folder


@pytest.mark.parametrize(
    "linked", ["cases", "cases/P01", "cases/P01/T1.nii.gz", "cases/P01/cache", "private"]
)
@pytest.mark.parametrize("out", ["new", "out"])
def test_a_link_out_of_the_folder_is_refused(study, linked, out):
    scans, path = named_like_ours(study, study.root / "scans/P01"), study.root / out / linked
    path.unlink() if path.is_file() else shutil.rmtree(path, ignore_errors=True)
    link(path, {"cases": scans.parent, "T1.nii.gz": scans / "T1.nii.gz"}.get(path.name, scans))
    with refused(study, "is a link|is yours"):
        study.extract(scans.parent, study.root / out)


def test_scans_that_link_into_the_results_are_refused(study):
    for name in ("T1", "T1Gd", "T2", "FLAIR"):
        link(study.root / f"linked/P01/{name}.nii.gz", study.out / f"cases/P01/{name}.nii.gz")
    with refused(study, "Scans lie in"):
        study.extract(study.root / "linked")


def test_the_folder_itself_may_be_a_link(study):
    link(study.root / "shortcut", study.out)
    assert not study.extract(out=study.root / "shortcut").failed


def test_the_users_own_cases_folder_is_refused(study):
    named_like_ours(study, study.root / "project/cases/P01")
    with refused(study, "is yours"):
        study.extract(out=study.root / "project")


def test_so_is_their_folder_for_a_new_case_among_ours(study):
    named_like_ours(study, study.out / "cases/P03")
    study.scan("P03", 2)
    with refused(study, r"P03.*is yours"):
        study.extract()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("train", name) for name in ("predictions.csv", "model.zip", "metrics.json", "private/join.csv")),
        *(("survival", name) for name in ("groups.csv", "kaplan_meier.png", "report.html", ".lock")),
        *(("extract", name) for name in ("features.csv", "private/log.txt", "private/key.csv", "cases")),
    ],
)
def test_a_file_of_the_users_that_is_in_the_way_is_named(trained, command, name):
    path = trained.root / "mine" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    with refused(trained, path.name):
        getattr(trained, command)(out=trained.root / "mine")


@pytest.mark.parametrize("name", ["features.csv", "report.html", "cases/P01/brain_mask.nii.gz"])
def test_a_file_of_ours_that_the_user_changed_is_theirs(study, name):
    (study.out / name).write_bytes((study.out / name).read_bytes() + b"\n")
    with refused(study, "has been changed"):
        study.extract()
    (study.out / name).unlink()
    assert not study.extract().failed and (study.out / name).exists()


def test_other_files_are_left_alone(study):
    names = ("notes.txt", "private/scratch/mine.txt", "cases/P01/ADC.nii.gz", "cases/P01/.partial-mine")
    for name in names:
        (study.out / name).parent.mkdir(exist_ok=True)
        (study.out / name).write_text("mine")
    study.scan("P01", 7)
    study.extract()
    assert {(study.out / name).read_text() for name in names} == {"mine"}


def test_a_copy_with_new_dates_is_still_ours(study):
    shutil.copytree(study.out, study.root / "copy", copy_function=shutil.copyfile)
    study.extract(out=study.root / "copy")
    assert "Unchanged since the last run: 2 cases" in study.listener.said


def test_an_edited_run_toml_may_be_the_config_but_is_otherwise_kept(study):
    path = study.out / "run.toml"
    path.write_text(path.read_text().replace("bin_count = 16", "bin_count = 8"))
    with refused(study, r"run\.toml"):
        study.extract()
    study.extract(config=path)
    assert "bin_count = 8" in path.read_text()


def test_a_study_file_that_the_user_named_run_toml_is_kept(study):
    (study.root / "run.toml").write_text("seed = 3  # mine")
    with refused(study, "is yours"):
        study.extract(out=study.root, config=study.root / "run.toml")


def test_an_input_is_not_overwritten_even_if_we_wrote_it(trained):
    with refused(trained, "is an input"):
        radiogenomics.train(trained.out, trained.out, labels=trained.out / "predictions.csv", target="label")


def test_a_ledger_cannot_point_out_of_its_folder(study):
    study.predict()
    entry = {"file": "../labels.csv", "written": ["predict", 0, 0, ""]}
    with (study.root / "calls" / layout.LEDGER_FILE).open("a") as ledger:
        ledger.write(json.dumps(entry) + '\n{"file": "cut sho')
    study.predict()
    assert study.labels.exists()


def test_every_command_obeys_the_lock(study):
    simulate_expression(dict(zip("abcd", LOOKS, strict=True))).to_csv(study.root / "genes.csv", index=False)
    matrix, folder = study.root / "genes.csv", study.root / "busy"
    commands = [
        study.survival,
        study.train,
        radiogenomics.demo,
        lambda out: study.extract(out=out),
        lambda out: study.predict(out=out),
        lambda out: radiogenomics.run(study.mri, out, expression=matrix),
        lambda out: radiogenomics.classify_expression(matrix, out),
        lambda out: radiogenomics.fit_signature(matrix, out),
        lambda out: radiogenomics.discover_subtypes(matrix, out),
        lambda out: radiogenomics.compare_expression(matrix, out),
        lambda out: radiogenomics.harmonize_expression(matrix, out),
        lambda out: radiogenomics.enrich_expression(matrix, out, gene_sets=matrix),
    ]
    with open_folder(folder, "extract", ["extract"], [], {}):
        for command in commands:
            with pytest.raises(InputError, match="Another run is using"):
                command(folder)
    assert not folder.exists()


@pytest.mark.parametrize(("first", "second"), list(permutations(["train", "survival", "predict"], 2)))
def test_a_command_may_repeat_itself_but_not_replace_anothers_results(trained, first, second):
    out = trained.root / "results"
    for _ in range(2):
        getattr(trained, first)(out=out)
    if (first, second) == ("predict", "train"):
        trained.train(out)
        assert not list(out.glob("cases/*/report.html"))
    else:
        with refused(trained, f"results of `{first}`"):
            getattr(trained, second)(out=out)


def test_the_demo_does_not_replace_a_study(study):
    with refused(study, "holds a study's results"):
        radiogenomics.demo(study.out, config=SETTINGS)
