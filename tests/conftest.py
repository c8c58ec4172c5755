import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# The tests run side by side, where BLAS threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# For the tests that load onnxruntime before radiogenomics.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets named by RADIOGENOMICS_DATA."""
    folder = os.environ.get("RADIOGENOMICS_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set RADIOGENOMICS_DATA to run the tests on real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def command():
    """Run the command as a user would, and check its exit status."""

    def run(*arguments, status=0):
        line = [sys.executable, "-m", "radiogenomics", *map(str, arguments)]
        finished = subprocess.run(line, capture_output=True, text=True, errors="replace")
        assert finished.returncode == status, finished.stdout + finished.stderr
        return finished.stdout + finished.stderr

    return run
