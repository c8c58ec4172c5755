"""Whatever befalls a folder, the user's files stay, and its results are those of a fresh run."""

import os
import random
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from radiogenomics import InputError
from radiogenomics.cohort.extraction import read_extraction
from radiogenomics.io.files import checksum
from radiogenomics.io.results.run_file import read_record
from tests.study.folder.study import snapshot

CHANGING = ("P01", "P02")
SEQUENCES = ("t1", "t1ce", "t2", "flair")
PLACES = (
    *("notes.txt", "features.csv", "model.zip", "predictions.csv", "report.html", "outdated/model.zip"),
    *("private/mine.csv", "private/join.csv", "cases/P01/T1.nii.gz", "cases/P02/qc.jpg", "cases/P01/a.txt"),
)
STEPS = 25


class User:
    """Acts at random, and keeps their own account of what should hold."""

    def __init__(self, study, seed):
        self.study, self.random = study, random.Random(seed)
        self.seeds = count(20)
        self.mine = {}  # the path and the content of what the user has put in the folder
        self.saved = set()  # the content of every correction, which we may rename
        self.measured = set()  # those that an extraction has seen
        self.corrections, self.decisions = {}, {}
        self.shown = {case: self.scans(case) for case in CHANGING}
        self.reasons = dict.fromkeys(CHANGING, "")  # None for a case that failed
        self.interrupted = self.lost_acceptances = False
        self.elsewhere = shutil.copytree(study.mri / "P01", study.root / "elsewhere")

    def scans(self, case):
        paths = [self.study.mri / case / f"{name}.nii.gz" for name in SEQUENCES]
        return {path.name: checksum(path) for path in paths if path.exists()}

    def act(self):
        actions = [self.rescan, self.lose_t2, self.break_scan, self.put_file, self.put_link, self.tidy]
        actions += 2 * [self.correct, self.decide, self.kill, self.command, self.extract]
        self.random.choice(actions)(self.random.choice(CHANGING))

    def rescan(self, case):
        self.study.scan(case, next(self.seeds))

    def lose_t2(self, case):
        (self.study.mri / case / "t2.nii.gz").unlink(missing_ok=True)

    def break_scan(self, case):
        (self.study.mri / case / "t1.nii.gz").write_bytes(b"")

    def put_file(self, case):
        if not os.path.lexists(path := self.vacate(self.random.choice(PLACES))):
            path.write_bytes(b"mine")
            self.mine[path] = b"mine"

    def put_link(self, case):
        name = self.random.choice([*PLACES, f"cases/{case}/cache"])
        if os.name == "posix" and not os.path.lexists(path := self.vacate(name)):
            path.symlink_to(self.elsewhere if name.endswith("cache") else self.elsewhere / "t1.nii.gz")
            self.mine[path] = path.readlink()

    def vacate(self, name):
        path = self.study.out / name
        path.parent.mkdir(exist_ok=True)
        if path not in self.mine:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        return path

    def tidy(self, case=None):
        for path in self.mine:
            path.unlink()
        self.mine.clear()

    def correct(self, case):
        if self.interrupted or not (self.study.out / f"cases/{case}/segmentation.nii.gz").exists():
            return
        name, kept = (
            self.random.choice(["segmentation.nii.gz", "segmentation.nii", "segmentation_corrected.nii.gz"]),
            next(self.seeds),
        )

        def change(labels):
            labels.flat[labels.ravel().nonzero()[0][:kept]] = 0
            return labels

        if not (self.study.out / "cases" / case / name).exists() or name == "segmentation.nii.gz":
            self.saved.discard(self.unread(case))
            path = self.study.correct(case, change, name)
            self.corrections[case] = (path.read_bytes(), "".join(path.suffixes), self.shown[case])
            self.saved.add(path.read_bytes())

    def unread(self, case):
        """An edit that no command has seen, which the user's next one overwrites."""
        return (self.study.out / f"cases/{case}/segmentation.nii.gz").read_bytes()

    def decide(self, case):
        if not self.interrupted:
            word = self.random.choice(["accept", "accept", "reject"])
            self.decisions[case] = (word, self.reasons[case], self.shown[case])
            review = self.study.table("review.csv").astype(object)
            review.loc[case, "decision"] = word
            review.to_csv(self.study.out / "review.csv")

    def kill(self, case):
        """Die at some change to the disk, with no chance to clear up."""
        moment, command = self.random.randrange(70), self.random.choice([self.study.extract, self.study.run])
        self.interrupted = self.lost_acceptances = True
        if not hasattr(os, "fork"):
            with suppress(InputError, KeyboardInterrupt), pytest.MonkeyPatch.context() as patch:
                self.arm(patch, moment, KeyboardInterrupt)
                command()
        elif child := os.fork():
            assert os.waitpid(child, 0)[1] == 0
        else:
            try:
                with suppress(InputError):
                    self.arm(pytest.MonkeyPatch(), moment, lambda: os._exit(0))
                    command()
                os._exit(0)
            finally:
                os._exit(1)

    def arm(self, patch, moment, die):
        changes = count()

        def fatal(change):
            def run(path, *arguments, **options):
                if ".partial-" not in path.name and next(changes) == moment:
                    raise die()
                return change(path, *arguments, **options)

            return run

        for name in ("replace", "rename", "unlink"):
            patch.setattr(Path, name, fatal(getattr(Path, name)))

    def command(self, case):
        study = self.study
        with suppress(InputError):
            self.random.choice(
                [study.train, lambda: study.predict(out="out"), lambda: study.survival(study.out)]
            )()
        with suppress(InputError):
            for call in study.predict().calls:
                if call.predicted and call.case_id in self.corrections:
                    assert self.corrections[call.case_id][0] in self.measured

    def extract(self, case=None):
        before = snapshot(self.study.out)
        try:
            result = self.study.extract()
        except InputError as error:
            (named,) = (path for path in self.mine if str(error).startswith(f"{path} "))
            after = snapshot(self.study.out)
            assert {p: v for p, v in before.items() if ".staging" not in str(p)} == after
            named.unlink()
            del self.mine[named]
            return self.extract()
        self.interrupted, self.measured = False, set(self.saved)
        for case in CHANGING:
            self.reasons[case] = None if case in result.failed else result.reasons.get(case, "")
            self.shown[case] = self.shown[case] if case in result.failed else self.scans(case)
        self.check_results()

    def check_files(self):
        now = snapshot(self.study.out)
        assert {path: now.get(path) for path in self.mine} == self.mine
        assert self.saved <= set(now.values())

    def check_results(self):
        study, fresh, stale = self.study, self.study.root / "fresh", set()
        shutil.rmtree(fresh, ignore_errors=True)
        for case in (*CHANGING, "P03"):
            shutil.copytree(study.mri / case, fresh / "mri" / case)
        for case, (content, ending, drawn_on) in self.corrections.items():
            if all(drawn_on.get(name, digest) == digest for name, digest in self.scans(case).items()):
                (fresh / "out/cases" / case).mkdir(parents=True)
                (fresh / f"out/cases/{case}/segmentation_corrected{ending}").write_bytes(content)
            else:
                stale.add(case)
        expected = study.extract(fresh / "mri", fresh / "out")
        extraction = read_extraction(study.out)
        pd.testing.assert_frame_equal(
            extraction.features[extraction.features.index.isin(list(expected.statuses))], expected.features
        )
        for case, status in expected.statuses.items():
            status = "review" if case in stale and status == "ok" else status
            assert extraction.cases.at[case, "status"] == status
            for name in ("T1Gd.nii.gz", "core_atlas.nii.gz", "qc.jpg"):
                ours, theirs = (place / "cases" / case / name for place in (study.out, fresh / "out"))
                assert (ours.exists() and ours.read_bytes()) == (theirs.exists() and theirs.read_bytes())
            self.check_decision(case, status, extraction)
        self.check_model(extraction)

    def check_decision(self, case, status, extraction):
        word, reasons, scans = self.decisions.get(case, ("", None, None))
        if word == "accept" and status == "review":
            doubts = set(self.reasons[case].split("; "))
            if not (doubts <= set((reasons or "").split("; ")) and scans == self.scans(case)):
                word = ""
            elif self.lost_acceptances and case not in extraction.usable:
                word = ""  # a killed run may have met other doubts or scans
            self.decisions[case] = (word, reasons, scans)
        usable = status != "failed" and word != "reject" and (status == "ok" or word == "accept")
        assert (case in extraction.usable) == usable

    def check_model(self, extraction):
        out = self.study.out
        ours = {name for name in ("model.zip", "predictions.csv") if (out / name).exists()}
        ours -= {path.name for path in self.mine if path.parent == out}
        if ours:
            assert read_record(out)["inputs"]["features"] == checksum(out / "features.csv")
        if len(ours) == 2:
            assert set(self.study.table("predictions.csv").index) == set(extraction.usable)
        assert ours or "Verdict" not in self.study.page() or (out / "metrics.json").exists()


@pytest.mark.filterwarnings("ignore:This process.*is multi-threaded")
@pytest.mark.parametrize("seed", range(int(os.environ.get("RADIOGENOMICS_SEQUENCES", "4"))))
def test_random_sequences(trained, seed):
    user = User(trained, seed)
    elsewhere = snapshot(user.elsewhere)
    for _ in range(STEPS):
        user.act()
        user.check_files()
    user.tidy()
    scans = snapshot(trained.mri)
    user.extract()
    assert not user.interrupted
    user.check_files()
    assert snapshot(user.elsewhere) == elsewhere and snapshot(trained.mri) == scans
    assert not list(trained.out.rglob(".staging*"))
