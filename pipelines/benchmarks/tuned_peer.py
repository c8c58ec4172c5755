"""The same libraries as peer_script.py, set up for speed. Prints each step's CPU seconds as JSON."""

import json
import sys

import ants
import SimpleITK as sitk

from pipelines.benchmarks.itk_registration import at_spacing, register
from pipelines.benchmarks.peer_script import measure, seconds, step


def correct_bias(scan: sitk.Image) -> sitk.Image:
    coarse = sitk.Shrink(scan, [max(round(6 / spacing), 1) for spacing in scan.GetSpacing()])
    n4 = sitk.N4BiasFieldCorrectionImageFilter()
    n4.SetMaximumNumberOfIterations([20] * 3)
    n4.Execute(coarse, sitk.OtsuThreshold(coarse, 0, 1))
    return sitk.Cast(scan / sitk.Exp(n4.GetLogBiasFieldAsImage(scan)), sitk.sitkFloat32)


def to_ants(image: sitk.Image) -> ants.ANTsImage:
    return ants.from_numpy(sitk.GetArrayFromImage(image).T, spacing=image.GetSpacing())


def main(template_path: str, mask_path: str, *scan_paths: str) -> None:
    scans = [sitk.ReadImage(path, sitk.sitkFloat32) for path in scan_paths]
    template, mask = sitk.ReadImage(template_path, sitk.sitkFloat32), sitk.ReadImage(mask_path)
    with step("denoise"):
        scans = [sitk.Cast(sitk.CurvatureFlow(scan, 0.05, 3), sitk.sitkFloat32) for scan in scans]
    with step("bias"):
        scans = [correct_bias(scan) for scan in scans]
    with step("coregister"):
        moves = [sitk.Transform()] + [register(scans[0], scan) for scan in scans[1:]]
        scans = [sitk.Resample(scan, mask, move) for scan, move in zip(scans, moves, strict=True)]
    with step("atlas"):
        fixed = at_spacing(scans[1], 3)
        moving = sitk.Resample(template, fixed, register(scans[1], template))
        ants.registration(
            to_ants(fixed),
            to_ants(moving),
            "SyNOnly",
            reg_iterations=(20, 10, 5),
            initial_transform="identity",
        )
    with step("features"):
        measure(scans, mask)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
