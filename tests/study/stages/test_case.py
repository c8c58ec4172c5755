"""One case through the stages: what is cached, what is redone, and the round trip through an editor."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK

from pipelines.accuracy import read_labels
from radiogenomics.core.image import dice
from radiogenomics.core.settings import Settings
from radiogenomics.io.images.volumes import write_volume
from radiogenomics.io.results.corrections import keep_corrections, masks_of_case
from radiogenomics.io.results.ledger import Ledger
from radiogenomics.io.sources.discovery import find_cases
from radiogenomics.study.phantoms import Phantom, make_phantom
from radiogenomics.study.stages import case as stages
from radiogenomics.study.stages.versions import VERSIONS, Version
from tests.study.stages.inline import task_for

COARSE = Settings(preprocess={"spacing_mm": 3})
SEGMENTING = Settings(preprocess={"spacing_mm": 3}, segment={"ignore_supplied": True})


@pytest.fixture(scope="module")
def phantom():
    return make_phantom(0, "Neural", spacing=3)


def case_of(phantom, folder, **options):
    return find_cases(phantom.write(folder / "in" / "case", **options), COARSE).cases[0]


def task_in(folder, case, settings):
    keep_corrections(ledger := Ledger(folder.parents[1]), "case")
    return replace(task_for(case, ledger.root, settings), correction=masks_of_case(ledger, "case").newest)


def process_case(case, folder, settings):
    return stages.process_case(task_in(folder, case, settings))


def cached_result(case, folder, settings):
    return stages.cached_result(task_in(folder, case, settings))


def redone(case, folder, settings):
    """The cached stages that processing the case writes anew."""

    def stamps():
        return {path.stem: path.stat().st_mtime_ns for path in folder.glob("cache/*.npz")}

    before = stamps()
    assert cached_result(case, folder, settings) is None
    process_case(case, folder, settings)
    assert cached_result(case, folder, settings) is not None
    return {stage for stage, stamp in stamps().items() if before.get(stage) != stamp}


def edit(path, change):
    """Save a changed mask as ITK-SNAP and 3D Slicer do, through ITK."""
    mask = SimpleITK.ReadImage(path)
    edited = SimpleITK.GetImageFromArray(change(SimpleITK.GetArrayFromImage(mask)).astype(np.int16))
    edited.CopyInformation(mask)
    SimpleITK.WriteImage(edited, path)


def test_a_change_redoes_what_depends_on_it_and_no_more(phantom, tmp_path, monkeypatch):
    case, out = case_of(phantom, tmp_path), tmp_path / "cases/case"
    assert redone(case, out, COARSE) == {"prepare", "labels", "atlas"}
    assert cached_result(case, out, COARSE.model_copy(update={"seed": 5})) is not None
    assert (
        redone(case, out, Settings(preprocess={"spacing_mm": 3, "intensity_reference": "patient"})) == set()
    )
    monkeypatch.setitem(VERSIONS, "atlas", Version(99, {}))
    assert redone(case, out, COARSE) == {"atlas"}
    edit(case.mask.paths[0], lambda labels: np.where(labels == 1, 4, labels))
    assert redone(case, out, COARSE) == {"labels", "atlas"}
    (out / "core_atlas.nii.gz").unlink()
    (out / "cache/atlas.npz").write_bytes(b"PK\3\4 damaged")
    assert redone(case, out, COARSE) == {"atlas"}
    assert redone(case, out, Settings(preprocess={"spacing_mm": 3, "denoise": False})) == {
        "prepare",
        "labels",
        "atlas",
    }


def test_a_correction_beats_segmenting_which_beats_a_supplied_mask(phantom, tmp_path):
    case, out = case_of(phantom, tmp_path), tmp_path / "cases/case"
    supplied = process_case(case, out, COARSE)
    assert supplied.features["volume_WT_ml"] == pytest.approx(phantom.labels.mask().sum() * 0.027)
    assert process_case(case, out, SEGMENTING).quality.measures["mask_source"] == "segmented"
    found = read_labels(out / "segmentation.nii.gz")
    assert dice(found.mask(), phantom.labels.mask()) > 0.85
    assert dice(found.mask([4]), phantom.labels.mask([4])) > 0.7

    edit(out / "segmentation.nii.gz", lambda labels: np.where(labels == 2, 0, labels))
    saved = (out / "segmentation.nii.gz").read_bytes()
    assert redone(case, out, SEGMENTING) == {"labels", "atlas"}
    shutil.rmtree(out / "cache")
    corrected = process_case(case, out, SEGMENTING)
    assert (out / "segmentation_corrected.nii.gz").read_bytes() == saved
    assert corrected.features["volume_ED_ml"] == 0
    assert corrected.features["volume_WT_ml"] == pytest.approx(found.mask([1, 4]).sum() * 0.027)


def test_without_t1gd_enhancement_is_undefined_even_after_an_edit(phantom, tmp_path):
    scans = {name: image for name, image in phantom.images.items() if name != "T1Gd"}
    case, out = case_of(Phantom(scans, phantom.labels), tmp_path, mask=False), tmp_path / "cases/case"
    for _ in range(2):
        features = process_case(case, out, COARSE).features
        assert np.isnan(features["volume_ET_ml"])
        assert features["volume_WT_ml"] == pytest.approx(phantom.labels.mask().sum() * 0.027, rel=0.25)
        edit(out / "segmentation.nii.gz", lambda labels: labels)


def test_a_healthy_brain_fails_until_the_user_draws_a_tumour(tmp_path):
    case, out = case_of(make_phantom(1, None, spacing=3), tmp_path, mask=False), tmp_path / "cases/case"
    assert process_case(case, out, COARSE).failure == "No tumour was found in the scans."
    empty = read_labels(out / "segmentation.nii.gz")
    empty.data[20:25, 40:45, 35:40] = 4
    write_volume(out / "segmentation_corrected.nii.gz", empty)
    assert process_case(case, out, COARSE).features["volume_ET_ml"] == pytest.approx(125 * 0.027)


def test_a_head_is_stripped_and_no_output_keeps_its_scalp(tmp_path):
    head, brain = (make_phantom(2, spacing=3, skull=skull) for skull in (True, False))
    process_case(case_of(head, tmp_path), tmp_path / "cases/case", COARSE)
    found = read_labels(tmp_path / "cases/case/brain_mask.nii.gz").mask()
    assert dice(found, brain.images["T1"].data > 0) > 0.95
    assert (
        not SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(tmp_path / "cases/case/T1.nii.gz"))
        .T[~found]
        .any()
    )


@pytest.mark.parametrize(("first", "second"), [("T1", "T1Gd"), ("T2", "FLAIR")])
def test_scans_with_each_others_names_are_marked_for_review(phantom, tmp_path, first, second):
    scans = phantom.images | {first: phantom.images[second], second: phantom.images[first]}
    result = process_case(case_of(Phantom(scans, phantom.labels), tmp_path), tmp_path / "cases/case", COARSE)
    assert result.status == "review"
    assert all(word in result.quality.doubts[0] for word in (first, second, "may be"))
