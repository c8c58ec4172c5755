import shutil

import joblib
import pytest

from radiogenomics.study.execution import local
from radiogenomics.study.stages import normalise, prepare
from tests.study.folder.study import Study


@pytest.fixture(scope="session")
def remembered():
    return {}


@pytest.fixture(scope="session")
def originals():
    return {(normalise, "register_to_atlas"), (prepare, "share_beyond_brain")}


@pytest.fixture(scope="module", autouse=True)
def quick(remembered, originals):
    """Run cases in this process, and the slowest pure steps once for each input."""

    def once(function):
        def run(*arguments):
            key = joblib.hash(arguments[:-1])  # the last is the template or the network
            if key not in remembered:
                remembered[key] = function(*arguments)
            return remembered[key]

        return run

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(local, "run_locally", lambda jobs, processes: (job.run() for job in jobs))
        for module, name in originals:
            patch.setattr(module, name, once(getattr(module, name)))
        yield


@pytest.fixture(scope="session")
def templates():
    return {}


def _copy(templates, factory, target, cases, prepare):
    if cases not in templates:
        templates[cases] = Study.create(factory.mktemp("template"), cases)
        prepare(templates[cases])
    shutil.copytree(templates[cases].root, target, dirs_exist_ok=True)
    return Study(target)


@pytest.fixture
def study(templates, tmp_path_factory, tmp_path):
    """The cases P01 and P02, extracted."""
    return _copy(templates, tmp_path_factory, tmp_path, 2, Study.extract)


@pytest.fixture
def trained(templates, tmp_path_factory, tmp_path):
    """Fourteen cases, after `run`."""
    return _copy(templates, tmp_path_factory, tmp_path, 14, Study.run)
