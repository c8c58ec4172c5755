import os

from radiogenomics.core import compiling
from radiogenomics.core.progress import Reporter


class Listener(Reporter):
    said = ""

    def say(self, text):
        self.said += text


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
