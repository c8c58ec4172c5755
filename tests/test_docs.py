"""The manual is current, its links lead somewhere, and its commands run."""

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import radiogenomics
from pipelines.example_study import write_study
from pipelines.reference import pages, public_names
from radiogenomics.cli.main import app
from radiogenomics.io.atlases.packaged import load_atlas
from radiogenomics.io.config import resolve_settings
from radiogenomics.io.images.volumes import write_volume

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "atlases/README.md",
    ROOT / "CHANGELOG.md",
]
QUICK = "[preprocess]\nspacing_mm = 3\n[model]\nrepeats = 1\npermutations = 0\n[execution]\njobs = 1\n"
# These need a scheduler or MM2S's own files, or are too long to run twice. Other tests run their like.
PARSED_ONLY = ("--scheduler", "rank-knn", "mm2s", "demo")


def commands_in(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    blocks = "\n".join(re.findall(r"```\w*\n(.*?)```", text, re.DOTALL))
    return [
        shlex.split(line, comments=True) for line in re.findall(r"^radiogenomics (.*)", blocks, re.MULTILINE)
    ]


def test_generated_pages_are_current():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "run make docs"
        for name in re.findall(r"`radiogenomics\.(\w+)`", text):
            assert callable(getattr(radiogenomics, name))


def test_example_study_files_load():
    assert resolve_settings(ROOT / "configs/paper.toml").preprocess.intensity_reference == "patient"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Inputs under every name that the manual uses for them."""
    folder = tmp_path_factory.mktemp("study")
    write_study(folder, cases=10, samples=48, genes=1200)
    (folder / "quick.toml").write_text(QUICK)
    (folder / "Params.yaml").write_text("featureClass:\n  firstorder: [Mean]\n")
    labels = {"labels": folder / "labels.csv", "target": "subtype", "config": folder / "quick.toml"}
    radiogenomics.run(folder / "mri", folder / "extracted", **labels)
    radiogenomics.classify_expression(folder / "matrix.tsv", folder / "calls")
    (folder / "mri").rename(folder / "archive")
    for name in ("mri", "new-mri", "other-hospital", "dicom", "brats"):
        for case in ("P0000", "P0001"):
            shutil.copytree(folder / "archive" / case, folder / name / case)
    shutil.copytree(folder / "mri", folder / "MRI", dirs_exist_ok=True)
    for name in ("features", "results"):
        shutil.copytree(folder / "extracted", folder / name)
    copies = {"clinical.csv": "labels.csv", "other.csv": "labels.csv", "model.zip": "extracted/model.zip"}
    for name, source in (copies | {"arrays.tsv": "matrix.tsv", "rnaseq.tsv": "other_cohort.tsv"}).items():
        shutil.copy(folder / source, folder / name)
    write_volume(folder / "tracts/ventricles.nii.gz", load_atlas().ventricles)
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if commands_in(page)], ids=lambda page: page.name)
def test_the_commands_run(page, study, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(study, tmp_path / "study"))
    for arguments in commands_in(page):
        if any(word in arguments for word in PARSED_ONLY):
            command = typer.main.get_command(app)
            while hasattr(command, "commands"):
                command = command.commands[arguments.pop(0)]
            command.make_context("radiogenomics", arguments)
        else:
            assert not app([*arguments, "--config", "quick.toml"], standalone_mode=False), arguments


@pytest.fixture(scope="module")
def examples_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    write_study(folder, cases=10, samples=48, genes=1200)
    (folder / "quick.toml").write_text(QUICK)
    return folder


@pytest.mark.parametrize("name", public_names())
def test_a_public_name_lists_its_parameters_and_its_example_runs(name, examples_folder, monkeypatch):
    thing = public_names()[name]
    text = inspect.cleandoc(thing.__doc__)
    if inspect.isfunction(thing):
        listed = re.findall(r"\w+", " ".join(re.findall(r"^([\w, ]+)(?: : .*)?$", text, re.MULTILINE)))
        assert set(inspect.signature(thing).parameters) <= {"self", *listed}
        assert "Returns" in listed or inspect.signature(thing).return_annotation is None
    monkeypatch.chdir(examples_folder)
    examples = doctest.DocTestParser().get_doctest(text, {"rg": radiogenomics}, name, None, 0)
    assert examples.examples
    doctest.DebugRunner().run(examples)
