import os
from types import SimpleNamespace

import pytest

from radiogenomics.core import compiling
from radiogenomics.core.progress import Reporter


class Listener(Reporter):
    said = ""

    def say(self, text):
        self.said += text


def test_a_read_only_installation_is_probed_once_and_not_by_tempfile(monkeypatch, tmp_path):
    """On Windows, tempfile takes a refusal for a name that is taken, and tries two billion others."""
    attempts = []

    def refuse(path, *arguments, **options):
        attempts.append(path)
        assert len(attempts) == 1
        raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        patch.setattr(compiling.tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt"}))
        assert not compiling._is_writable(tmp_path)
    assert compiling._is_writable(tmp_path) and not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="file modes")
def test_with_nothing_else_writable_kernels_go_to_a_private_folder_and_the_wait_is_explained(
    tmp_path, monkeypatch
):
    (tmp_path / "file").touch()
    monkeypatch.setattr(compiling, "PACKAGE", tmp_path / "file")
    monkeypatch.setattr(compiling.tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setenv(compiling.CACHE_VARIABLE, "")
    open_to_all = tmp_path / f"radiogenomics-{compiling.Path.home().name}"
    open_to_all.mkdir()
    open_to_all.chmod(0o777)

    compiling.choose_cache_folder()
    folder = compiling.Path(os.environ[compiling.CACHE_VARIABLE])
    assert folder.parent == tmp_path
    assert folder.stat().st_mode & 0o777 == 0o700

    first, second = Listener(), Listener()
    compiling.announce_compiling("denoise", first)
    (folder / "denoise._susan-1.py311.nbi").touch()
    compiling.announce_compiling("denoise", second)
    assert "compiling" in first.said
    assert not second.said
