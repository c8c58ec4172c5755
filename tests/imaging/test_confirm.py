"""Scans that are not what their names say, on patients whom the classifier has not seen."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.accuracy import read
from pipelines.segmentation.evaluate_checks import prepared_with_doubts
from pipelines.segmentation.mistakes import in_slices, mirrored, noisy
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.imaging.engines import Source
from radiogenomics.imaging.naming import choose_scans, recognise

RAW = {"T1": "t1", "T1Gd": "t1ce", "T2": "t2", "FLAIR": "flair"}
# The sequences that are kept, the one that is replaced and by what, and the doubt.
MISTAKES = {
    "unenhanced": ("T1", "T1Gd", lambda own, other: noisy(own["T1"], 0.04), "without contrast"),
    "unenhanced, alone": ("FLAIR", "T1Gd", lambda own, other: own["T1"], "without contrast"),
    "mirrored": ("T1Gd", "FLAIR", lambda own, other: mirrored(own["FLAIR"]), "mirror images"),
    "foreign": ("T1Gd", "T2", lambda own, other: other["T2"], "another patient's"),
    "exchanged": ("T1Gd", "FLAIR", lambda own, other: own["T2"], "looks like a T2"),
    "short echo": (
        "T1Gd",
        "T2",
        lambda own, other: own["T2"].with_data(own["T2"].data ** 0.25),
        "proton density",
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_wrong_scan_is_doubted(brats, engines, mistake):
    kept, name, change, doubt = MISTAKES[mistake]
    own, other = brats("CBICA_ASE")[0], brats("CBICA_APY")[0]
    scans = {kept: in_slices(own[kept], 5), name: in_slices(change(own, other), 5)}
    assert any(doubt in text for text in prepared_with_doubts(scans, engines)[1])


@pytest.mark.parametrize("name", RAW)
def test_a_raw_scan_is_recognised(data, engines, name):
    found = recognise(Source("", lambda: read(data / f"mri/raw/TCGA-FG-6692/{RAW[name]}.nii.gz")), engines)
    assert found[name] > 0.5


@given(
    st.permutations([*SEQUENCES, "other", "other"]),
    st.sets(st.sampled_from(SEQUENCES), min_size=1),
    st.data(),
)
def test_every_wanted_scan_is_found_whichever_names_are_missing(kinds, wanted, data):
    # A header may call a T1-Gd a T1, but only beside the true one.
    names = [data.draw(st.sampled_from(["", kind])) if kind in SEQUENCES else "" for kind in kinds]
    if "T1" in names and data.draw(st.booleans()):
        names[kinds.index("T1Gd")] = "T1"
    choice = choose_scans(names, sorted(wanted), lambda n: {kinds[n]: 0.9})
    assert choice == {role: kinds.index(role) for role in wanted}


def test_names_that_leave_no_choice_cost_no_look_and_an_unconfirmed_one_still_stands():
    assert choose_scans(SEQUENCES, SEQUENCES, pytest.fail) == dict(zip(SEQUENCES, range(4), strict=True))
    assert choose_scans(["T2", "T2", ""], ["T2", "FLAIR"], lambda n: {"other": 1.0}) == {"T2": 0}


def test_a_label_map_is_no_sequence(brats, engines):
    labels = brats("CBICA_ASE")[1]
    found = recognise(
        Source("", lambda: brats("CBICA_ASE")[0]["T1"].with_data(labels.data.astype(np.float32))), engines
    )
    assert all(found.get(name, 0) < 0.5 for name in SEQUENCES)
