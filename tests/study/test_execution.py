import errno

import psutil
import pytest

from radiogenomics import Settings
from radiogenomics.core.case import Case
from radiogenomics.study.execution.job import Job
from radiogenomics.study.execution.local import run_locally
from tests.study.faults import misbehave


def run(out, names, processes=1, **limits):
    (out / "private").mkdir()
    jobs = [Job(Case(name, name, {}), out, Settings(execution=limits), work=misbehave) for name in names]
    before = set(psutil.Process().children())
    try:
        return {result.case_id: result for result in run_locally(jobs, processes)}
    finally:
        assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("fault", "limits", "reason"),
    [
        ("crash", {}, "crashed (Segmentation fault"),
        ("killed", {}, "lack of memory"),
        ("hog", {"case_memory_gb": 0.2}, "needed over 0.2 GB"),
        ("bug", {}, "unexpected KeyError"),
    ],
)
def test_a_fault_fails_its_own_case_only(tmp_path, fault, limits, reason):
    results = run(tmp_path, ["before", fault, "after"], **limits)
    assert [result.status for result in results.values()] == ["ok", "failed", "ok"]
    assert reason in results[fault].reason and "Planted" not in results[fault].reason


def test_a_hung_worker_is_replaced(tmp_path):
    (tmp_path / "private").mkdir()
    limits = {"hang": {"case_minutes": 0.02}, "after": {}}
    jobs = [Job(Case(n, n, {}), tmp_path, Settings(execution=limits[n]), work=misbehave) for n in limits]
    hung, after = run_locally(jobs, 1)
    assert "took over 0.02 minutes" in hung.reason and after.status == "ok"


def test_workers_are_reused_and_their_chatter_goes_to_the_private_log(tmp_path, capfd):
    results = run(tmp_path, ["a", "b", "c", "d", "bug"], processes=2)
    assert len({result.features["worker"] for result in results.values() if result.features}) == 2
    assert "Planted Name" in (tmp_path / "private/log.txt").read_text()
    assert capfd.readouterr() == ("", "")


def test_a_full_disk_ends_the_run(tmp_path):
    with pytest.raises(OSError) as raised:
        run(tmp_path, ["full", "hang"])
    assert raised.value.errno == errno.ENOSPC and "Planted" not in str(raised.value)
