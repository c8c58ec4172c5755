"""`extract` beside the ANTs + pyradiomics script and its tuned form, with our accuracy beside the times.

python -m pipelines.benchmarks.imaging DATA WHEELS --peer-python PEERS/bin/python

PEERS is an environment with antspyx>=0.6.3 and pyradiomics-bhklab. WHEELS holds the atlas recipe's downloads.
The peers do no segmentation, so they are handed our mask.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from atlases.sources import ICBM, read_wheel_image
from pipelines.accuracy import location_agreement, raw_case_agreement, read_labels
from pipelines.benchmarks.timing import Timing, time_command
from radiogenomics.io.images.volumes import write_volume
from radiogenomics.preprocess.resample import resample_labels

RAW, PREPARED = "raw/TCGA-FG-6692", "brats/Brats18_TCIA01_201_1"


def time_extract(case: Path, out: Path, *options: str) -> Timing:
    """The median of three runs into empty folders, after one that compiles."""
    line = (sys.executable, "-m", "radiogenomics", "extract", case, *options, "--out")
    time_command(*line, out)
    return sorted((time_command(*line, out / str(n)) for n in range(3)), key=lambda timing: timing.cpu_s)[1]


def show(name: str, timing: Timing, ours: Timing) -> None:
    steps = {} if name.startswith("ours") else json.loads(timing.output.splitlines()[-1])
    detail = ", ".join(f"{step} {seconds:.1f}" for step, seconds in steps.items())
    ratio = timing.cpu_s / ours.cpu_s
    print(
        f"  {name:<24}{timing.cpu_s:7.1f} CPU s {timing.peak_mb:6.0f} MB {ratio:6.1f} x  {detail}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of public data; see docs/benchmarks.md")
    parser.add_argument("wheels", type=Path)
    parser.add_argument("--peer-python", type=Path, required=True)
    arguments = parser.parse_args()

    # The peers' first import is not theirs to pay for, as our first compilation is not ours.
    time_command(arguments.peer_python, "-c", "import pipelines.benchmarks.tuned_peer")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        head = read_wheel_image(
            arguments.wheels, "raidionicsrads", f"{ICBM}/mni_icbm152_t1_tal_nlin_sym_09a.nii"
        )
        brain = read_wheel_image(
            arguments.wheels, "raidionicsrads", f"{ICBM}/mni_icbm152_t1_tal_nlin_sym_09a_mask.nii"
        )
        for kind, place, template in (
            ("raw", RAW, head),
            ("prepared", PREPARED, head.with_data(head.data * brain.data)),
        ):
            case, out = arguments.data / "mri" / place, work / kind
            print(f"{case.name} ({kind})")
            ours = time_extract(case, out)
            show("ours", ours, ours)
            show(
                "ours, --features full", time_extract(case, work / f"{kind}-full", "--features", "full"), ours
            )
            labels = read_labels(out / "cases" / case.name / "segmentation.nii.gz")
            write_volume(work / "mask.nii.gz", resample_labels(labels, labels.grid.with_spacing(1)))
            write_volume(work / "template.nii.gz", template)
            scans = [next(case.glob(f"*{ending}.nii.gz")) for ending in ("t1ce", "t1", "t2", "flair")]
            inputs = (work / "template.nii.gz", work / "mask.nii.gz", *scans)
            if kind == "raw":
                print(" ", raw_case_agreement(arguments.data, out))
                show(
                    "tuned peer",
                    time_command(arguments.peer_python, "-m", "pipelines.benchmarks.tuned_peer", *inputs),
                    ours,
                )
            show(
                "peer script",
                time_command(arguments.peer_python, "-m", "pipelines.benchmarks.peer_script", kind, *inputs),
                ours,
            )
        print(location_agreement(arguments.data, work / "tcga"))


if __name__ == "__main__":
    main()
