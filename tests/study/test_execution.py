import errno
import os

import psutil
import pytest

from radiogenomics import Settings
from radiogenomics.core.case import Case
from radiogenomics.io.results.layout import Staging
from radiogenomics.study.execution.job import Job
from radiogenomics.study.execution.worker import run_locally
from radiogenomics.study.stages.plan import Task
from tests.study.faults import misbehave


def job(out, name, **limits):
    task = Task(Case(name, name, {}), Settings(execution=limits), Staging(out))
    return Job(task, out / "log.txt", misbehave)


def workers():
    return {child for child in psutil.Process().children() if "resource_tracker" not in str(child.cmdline())}


def run(out, names, processes=1, **limits):
    jobs = [job(out, name, **limits) for name in names]
    before = workers()
    try:
        return {result.case_id: result for result in run_locally(jobs, processes)}
    finally:
        assert workers() <= before


@pytest.mark.parametrize(
    ("fault", "limits", "reason"),
    [
        ("crash", {}, "crashed (Segmentation fault" if os.name == "posix" else "crashed"),
        ("killed", {}, "lack of memory" if os.name == "posix" else "crashed"),
        ("hog", {"case_memory_gb": 0.2}, "needed over 0.2 GB"),
        ("bug", {}, "unexpected KeyError"),
    ],
)
def test_a_fault_fails_its_own_case_only(tmp_path, fault, limits, reason):
    results = run(tmp_path, ["before", fault, "after"], **limits)
    assert [result.status for result in results.values()] == ["ok", "failed", "ok"]
    assert reason in results[fault].reason and "Planted" not in results[fault].reason


def test_a_hung_worker_is_replaced(tmp_path):
    hung, after = run_locally([job(tmp_path, "hang", case_minutes=0.02), job(tmp_path, "after")], 1)
    assert "took over 0.02 minutes" in hung.reason and after.status == "ok"


def test_workers_are_reused_and_their_chatter_goes_to_the_private_log(tmp_path, capfd):
    results = run(tmp_path, ["a", "b", "c", "d", "bug"], processes=2)
    assert len({result.features["worker"] for result in results.values() if result.features}) == 2
    assert "Planted Name" in (tmp_path / "log.txt").read_text()
    assert capfd.readouterr() == ("", "")


def test_a_full_disk_ends_the_run(tmp_path):
    with pytest.raises(OSError) as raised:
        run(tmp_path, ["full", "hang"])
    assert raised.value.errno == errno.ENOSPC and "Planted" not in str(raised.value)
