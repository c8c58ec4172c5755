"""What release 0.1.0 stored still works. The release itself writes it, from this repository's history."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import radiogenomics
from radiogenomics import InputError
from radiogenomics.cohort.extraction import read_extraction
from tests.study.folder.study import Study

RELEASE = "d90bbdf"
USE = """
import radiogenomics as rg
from radiogenomics.study.expression.simulate import simulate_expression
from tests.study.folder.study import SETTINGS, Study

study = Study.create(__import__("pathlib").Path.cwd(), 14)
(study.mri / "P03/t2.nii.gz").unlink()
study.extract()
study.correct("P01")
study.decide(P03="accept", P04="reject")
study.run()
rg.predict(study.out, study.mri / "P02", "calls", config=SETTINGS)
study.survival("survival")
classes = {f"S{number}": ("Classical", "Proneural")[number % 2] for number in range(24)}
simulate_expression(classes).to_csv("genes.csv", index=False)
rg.classify_expression("genes.csv", "subtypes")
rg.fit_signature("genes.csv", "fitted", labels="subtypes/subtypes.csv", target="subtype")
rg.classify_expression("genes.csv", "refitted", signature="fitted/signature.zip")
"""


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    source, root = tmp_path_factory.mktemp("release"), tmp_path_factory.mktemp("stored")
    archive = ["git", "archive", "-o", source / "release.tar", RELEASE, "radiogenomics"]
    if not shutil.which("git") or subprocess.run(archive, cwd=Path(__file__).parents[3]).returncode:
        pytest.skip("needs git and the repository's history")
    shutil.unpack_archive(source / "release.tar", source)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [source, Path(__file__).parents[3]]))}
    subprocess.run([sys.executable, "-c", USE], cwd=root, env=environment, check=True)
    assert not list(root.rglob("*.jsonl"))
    return root


@pytest.fixture
def old(stored, tmp_path):
    return Study(shutil.copytree(stored, tmp_path / "copy", copy_function=shutil.copyfile))


def test_a_folder_resumes_with_its_corrections_decisions_and_model(old):
    kept = {name: (old.out / name).read_bytes() for name in ("features.csv", "model.zip")}
    cases = pd.read_csv(old.out / "cases.csv")
    usable = read_extraction(old.out).usable
    assert "P03" in usable and "P04" not in usable
    assert old.extract().features.at["P01", "volume_ED_ml"] == 0
    assert {name: (old.out / name).read_bytes() for name in kept} == kept
    assert pd.read_csv(old.out / "cases.csv")[cases.columns].equals(cases)
    assert read_extraction(old.out).usable == usable
    assert "Verdict" in old.page() and old.page().count("Cases, worst first</h2>") == 1
    assert old.run().training.metrics["n"] == 13


def test_it_knows_what_its_results_were_made_from(old):
    old.correct("P02")
    with pytest.raises(InputError, match="mask of P02 has changed"):
        old.train()
    old.scan("P01", 20)
    shutil.rmtree(old.out / "cases/P01/cache")
    assert "scans have changed" in old.extract().reasons["P01"]
    assert (old.out / "outdated/model.zip").exists() and not (old.out / "model.zip").exists()


def test_a_killed_runs_leftovers_go_and_the_users_files_stay(old):
    (old.out / "private/scratch").mkdir()
    leftovers = [
        old.out / name for name in ("private/scratch/head.nii", "cases/P01/.partial-0123abcd-T1.nii.gz")
    ]
    for path in (*leftovers, old.out / ".unfinished", old.out / "groups.csv"):
        path.touch()
    assert not old.extract().failed
    assert not any(map(Path.exists, leftovers)) and (old.out / "groups.csv").exists()


def test_a_model_and_a_signature_give_the_same_calls(old):
    def again(name, command):
        before = pd.read_csv(old.root / name)
        command((old.root / name).parent)
        pd.testing.assert_frame_equal(pd.read_csv(old.root / name), before)

    genes, signature = old.root / "genes.csv", old.root / "fitted/signature.zip"
    again("calls/predictions.csv", lambda out: radiogenomics.predict(old.out, old.mri / "P02", out))
    again(
        "refitted/subtypes.csv",
        lambda out: radiogenomics.classify_expression(genes, out, signature=signature),
    )
    again("survival/cox.csv", old.survival)
    with pytest.raises(InputError, match="results of `expression fit`"):
        old.survival(old.root / "fitted")
