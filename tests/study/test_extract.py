import gzip
import shutil
import subprocess
import sys
import time
import zipfile
from functools import partial

import numpy as np
import pandas as pd
import psutil
import pytest

from pipelines.benchmarks.dicom_export import PROTOCOLS, dicom_series, dicom_study, write_shuffled
from radiogenomics import InputError, check, classify_expression, extract
from radiogenomics.cohort.extraction import read_extraction
from radiogenomics.cohort.linking import join_labels
from radiogenomics.io.images.volumes import write_volume
from radiogenomics.study.demo import simulate_expression
from radiogenomics.study.folder.owner import open_folder
from radiogenomics.study.phantoms import LOOKS, make_phantom


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Three good cases, one without a T2 and one truncated; and an undisturbed run on them."""
    root = tmp_path_factory.mktemp("batch")
    for seed, name in enumerate(["a", "b", "c", "lacking", "torn"]):
        make_phantom(seed, spacing=3).write(root / "mri" / name)
    (root / "mri/lacking/t2.nii.gz").unlink()
    torn = root / "mri/torn/t1.nii.gz"
    torn.write_bytes(torn.read_bytes()[:9000])
    (root / "coarse.toml").write_text("[preprocess]\nspacing_mm = 3\n[pages]\npatient_pages = false\n")
    assert extract(root / "mri", root / "out", config=root / "coarse.toml", jobs=1).failed == ["torn"]
    return root


@pytest.fixture
def root(finished, tmp_path):
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    return tmp_path


def arguments(root, out):
    return ["extract", root / "mri", "--out", root / out, "--config", root / "coarse.toml", "--jobs", "1"]


def start(*line):
    return subprocess.Popen([sys.executable, "-m", *map(str, line)], stdout=subprocess.DEVNULL)


def wait_until(condition, run=None):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline and (run is None or run.poll() is None)
        time.sleep(0.02)


def have_ended(processes):
    try:
        return all(process.status() == psutil.STATUS_ZOMBIE for process in processes)
    except psutil.NoSuchProcess:
        return True


def trained_on(extraction):
    return [case for case in extraction.cases.index if case not in extraction.left_out]


def same_features(root, out):
    return (root / out / "features.csv").read_bytes() == (root / "out/features.csv").read_bytes()


def test_a_killed_run_goes_on_where_it_stopped(root, command):
    for moment in ("cases/a/cache/result.json", "cases/b/segmentation.nii.gz"):
        run = start("radiogenomics", *arguments(root, "again"))
        wait_until((root / "again" / moment).exists, run)
        workers = psutil.Process(run.pid).children()
        run.kill()
        run.wait()
        wait_until(partial(have_ended, workers))
    with pytest.raises(InputError, match="has not finished"):
        read_extraction(root / "again")
    said = command(*arguments(root, "again"), status=1)
    assert "Unchanged since the last run" in said and "torn failed: t1.nii.gz is truncated" in said
    assert same_features(root, "again")
    assert not list((root / "again").rglob(".staging*"))


def test_a_rerun_redoes_only_the_case_that_changed(root):
    def stamps():
        return {path.parent.name: path.stat().st_mtime_ns for path in root.glob("out/cases/*/qc.jpg")}

    before = stamps()
    make_phantom(9, spacing=3).write(root / "mri/b")
    shutil.rmtree(root / "mri/c")
    result = extract(root / "mri", root / "out", config=root / "out/run.toml")
    assert [name for name, stamp in stamps().items() if stamp != before[name]] == ["b"]
    assert list(result.features.index) == ["a", "b", "lacking"]


def test_review_decides_what_is_trained_on_and_outlasts_a_rerun(root):
    review = root / "out/review.csv"
    assert review.read_text() == "case_id,decision,reason\nlacking,,no T2 was found\n"
    assert trained_on(read_extraction(root / "out")) == ["a", "b", "c"]
    review.write_text("Case ID;Decision;comment\nlacking;Accept ;fine\nB;no;moved\n")
    extract(root / "mri", root / "out", config=root / "coarse.toml")
    extraction = read_extraction(root / "out")
    assert trained_on(extraction) == ["a", "c", "lacking"]
    assert extraction.left_out["b"] == "rejected in review.csv"
    assert "moved" in review.read_text()
    page = (root / "out/report.html").read_text()
    assert page.index("torn") < page.index("lacking") and page.count("data:image/jpeg") >= 4
    review.write_text("case_id,decision\na,maybe\n")
    with pytest.raises(InputError, match="a has the decision 'maybe'"):
        read_extraction(root / "out")


def test_an_acceptance_does_not_cover_a_doubt_that_arises_later(root):
    (root / "out/review.csv").write_text("case_id,decision\nlacking,yes\n")
    (root / "mri/lacking/flair.nii.gz").unlink()
    extract(root / "mri", root / "out", config=root / "coarse.toml")
    assert read_extraction(root / "out").left_out["lacking"].startswith("awaits review")
    assert pd.read_csv(root / "out/review.csv")["earlier_decision"].tolist() == ["yes"]


def test_a_case_that_loses_its_scans_keeps_its_mask_and_no_stale_result(root):
    for name in ("t1", "t1ce", "t2", "flair"):
        (root / f"mri/a/{name}.nii.gz").unlink()
    assert "a" in extract(root / "mri", root / "out", config=root / "coarse.toml").failed
    assert {path.name for path in (root / "out/cases/a").iterdir()} == {"cache", "segmentation.nii.gz"}


def test_the_label_table_may_say_who_is_who_and_when_surgery_was(root):
    rows = [f"{name},2020-03-0{day},mri/{name}/t1.nii.gz" for day, name in enumerate("abc", 1)]
    columns = "".join(f",mri/NAME/{file}.nii.gz" for file in ("t1ce", "t2", "flair", "seg"))
    lines = [row + columns.replace("NAME", row[0]) for row in rows]
    (root / "list.csv").write_text("\n".join(["case_id,date,T1,T1Gd,T2,FLAIR,mask", *lines]))
    extract(root / "list.csv", root / "out", config=root / "coarse.toml")
    (root / "labels.csv").write_text(
        "id,patient_id,surgery_date,y\n" + "".join(f"{n},P,3 Mar 2020,x\n" for n in "abc")
    )
    extraction = read_extraction(root / "out")
    assert trained_on(extraction.informed_by(join_labels("abc", root / "labels.csv", "y"))) == ["b"]


def test_a_second_run_on_the_folder_is_refused_and_changes_nothing(root, command):
    with open_folder(root / "out", "extract", ["extract"], [], {}):
        assert "Another run is using" in command(*arguments(root, "out"), status=2)
    assert read_extraction(root / "out").usable == ["a", "b", "c"]


def test_inputs_are_never_overwritten(root):
    shutil.copytree(root / "mri/a", root / "study/cases/a")
    with pytest.raises(InputError, match="Choose another --out"):
        extract(root / "study", root / "study")
    (root / "mri/cases.csv").write_text("case_id,age\na,61\n")
    with pytest.raises(InputError, match=r"cases\.csv was not written by extract"):
        extract(root / "mri", root / "mri")


def test_calling_subtypes_in_an_extract_folder_keeps_its_record_and_its_cases(root):
    before = read_extraction(root / "out")
    simulate_expression(dict(zip("abc", LOOKS, strict=False))).to_csv(root / "matrix.csv", index=False)
    classify_expression(root / "matrix.csv", root / "out")
    after, page = read_extraction(root / "out"), (root / "out/report.html").read_text()
    assert after.record["features_fingerprint"] == before.record["features_fingerprint"]
    assert after.settings == before.settings
    assert "Mesenchymal" in page and "torn" in page


def test_results_may_lie_among_the_scans(root):
    (root / "out").rename(root / "mri/out")
    result = extract(root / "mri", root / "mri/out", config=root / "coarse.toml")
    assert list(result.statuses) == ["a", "b", "c", "lacking", "torn"]


def test_no_usable_case_is_unusable_input(root, command):
    assert "t1.nii.gz is truncated" in command("extract", root / "mri/torn", "--out", root / "none", status=2)


def test_check_says_what_will_happen_and_writes_a_manifest(root, command):
    said = command("check", root / "mri", "--manifest", root / "list.csv", status=1)
    assert all(
        part in said for part in ("t1ce.nii.gz", "use the mask", "no T2", "WILL FAIL: t1.nii.gz is trunc")
    )
    assert check(root / "list.csv").cases == check(root / "mri").cases
    assert "may hold your edits" in command("check", root / "mri", "--manifest", root / "list.csv", status=2)


def contents(path):
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def test_a_dicom_export_measures_like_its_nifti_and_names_nobody(root, command):
    phantom, folder = make_phantom(0, spacing=3), root / "archive/Planted Name"
    images = {name: image.with_data(image.data.astype(np.int16)) for name, image in phantom.images.items()}
    repeated = dicom_series(images["T2"], 9, **PROTOCOLS["T2"] | {"SeriesDescription": "T2 Planted"})
    localiser = dicom_series(images["T1"].crop(np.s_[:, :, 20:23]), 1, SeriesDescription="Planted scout")
    write_shuffled(folder, dicom_study(images) + repeated + localiser)
    write_volume(folder / "Planted_seg.nii.gz", phantom.labels)
    (folder / "Planted.pdf").touch()
    broken = root / "archive/Planted Other"
    write_shuffled(broken, dicom_series(images["T1"], 2, **PROTOCOLS["T1Gd"], PatientID="H0099999"))
    (broken / "IM000003").write_bytes((broken / "IM000003").read_bytes()[:-99])

    out = root / "dicom"
    said = command("check", root / "archive")
    (root / "paged.toml").write_text("[preprocess]\nspacing_mm = 3\n")
    said += command(
        "extract", root / "archive", "--out", out, "--config", root / "paged.toml", "--jobs", 1, status=1
    )
    ours, theirs = (
        pd.read_csv(place / "features.csv").iloc[0, 1:].astype(float) for place in (out, root / "out")
    )
    assert np.isclose(ours, theirs, 0.01, 1e-6, equal_nan=True).mean() >= 0.99
    public = [
        path for path in out.rglob("*") if path.is_file() and "private" not in path.relative_to(out).parts
    ]
    everything = b"".join(
        [
            said.replace(str(out), "").encode(),
            *map(contents, public),
            *map(bytes, [p.relative_to(out) for p in public]),
        ]
    )
    for secret in ("Planted", "H0012345", "H0099999", "19570412", "2020-03-01", str(root)):
        assert secret.encode() not in everything
    assert "Planted Name" in (out / "private/key.csv").read_text()
    assert not list(out.rglob(".staging*"))


def test_a_patient_keeps_their_pseudonym_when_an_older_study_turns_up(tmp_path):
    def patients_after(day):
        image = make_phantom(0, spacing=3).images["T1"].crop(np.s_[:2, :2, :8])
        write_shuffled(tmp_path / "mri", dicom_series(image, 2, **PROTOCOLS["T2"], StudyDate=day))
        with pytest.raises(InputError, match="No case could be used"):
            extract(tmp_path / "mri", tmp_path / "out", jobs=1)
        return set(pd.read_csv(tmp_path / "out/cases.csv")["patient_id"])

    assert patients_after("20200301") == patients_after("20190301")


def test_a_cluster_that_loses_a_worker_gives_the_same_features(root):
    distributed = pytest.importorskip("distributed")
    card = root / "scheduler.json"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", card)
    cluster = [start("dask", "scheduler", "--port", 0, "--dashboard-address", "127.0.0.1:0", *local)]
    cluster += [
        start("dask", "worker", "--nthreads", 1, nanny, "--dashboard-address", "127.0.0.1:0", *local)
        for nanny in ("--no-nanny", "--nanny")
    ]
    try:
        with distributed.Client(scheduler_file=str(card), timeout=300) as client:
            client.wait_for_workers(2)
            address = client.scheduler.address
        cluster.append(run := start("radiogenomics", *arguments(root, "remote"), "--scheduler", address))
        wait_until(lambda: len(list(root.glob("remote/cases/*/cache"))) > 0, run)
        cluster[1].kill()
        assert run.wait(300) == 1
    finally:
        for process in cluster:
            process.kill()
            process.wait()
    assert same_features(root, "remote")
    assert address not in (root / "remote/run.toml").read_text()
