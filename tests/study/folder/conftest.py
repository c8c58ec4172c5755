import shutil

import joblib
import pytest

from radiogenomics.study import engines
from radiogenomics.study.execution import worker
from tests.study.folder.study import Study


@pytest.fixture(scope="session")
def remembered():
    return {}


@pytest.fixture(scope="module", autouse=True)
def quick(remembered):
    """Run cases in this process, and the slowest pure steps once for each input."""

    def once(function):
        def run(*arguments):
            key = joblib.hash(arguments[0])
            if key not in remembered:
                remembered[key] = function(*arguments)
            return remembered[key]

        return run

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "run_locally", lambda jobs, processes: (job.run() for job in jobs))
        patch.setitem(engines.ENGINES["atlas"], "builtin", once(engines.register_to_atlas))
        patch.setattr(engines, "share_beyond_brain", once(engines.share_beyond_brain))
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
