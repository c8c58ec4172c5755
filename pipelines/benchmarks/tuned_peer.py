"""The same libraries as peer_script.py, set up for speed. Prints each step's CPU seconds as JSON."""

import json
import sys

import ants
import SimpleITK as sitk

from pipelines.benchmarks.peer_script import measure, seconds, step


def correct_bias(scan: sitk.Image) -> sitk.Image:
    coarse = sitk.Shrink(scan, [max(round(6 / spacing), 1) for spacing in scan.GetSpacing()])
    n4 = sitk.N4BiasFieldCorrectionImageFilter()
    n4.SetMaximumNumberOfIterations([20] * 3)
    n4.Execute(coarse, sitk.OtsuThreshold(coarse, 0, 1))
    return sitk.Cast(scan / sitk.Exp(n4.GetLogBiasFieldAsImage(scan)), sitk.sitkFloat32)


def register(fixed: sitk.Image, moving: sitk.Image) -> sitk.Transform:
    """Mattes mutual information: rigid at 8, 4 and 2 mm, then affine at 2 mm."""

    def optimise(transform: sitk.Transform, levels: list[int], samples: int, stride: float) -> None:
        method = sitk.ImageRegistrationMethod()
        method.SetMetricAsMattesMutualInformation(32)
        method.SetMetricSamplingStrategy(method.RANDOM)
        method.SetMetricSamplingPercentagePerLevel(
            [min(samples * n**3 / fixed.GetNumberOfPixels(), 1) for n in levels], 1
        )
        method.SetShrinkFactorsPerLevel(levels)
        method.SetSmoothingSigmasPerLevel([n - 1 for n in levels])
        method.SetOptimizerAsRegularStepGradientDescent(stride, 0.01, 50)
        method.SetOptimizerScalesFromPhysicalShift()
        method.SetInterpolator(sitk.sitkLinear)
        method.MetricUseFixedImageGradientFilterOff()
        method.MetricUseMovingImageGradientFilterOff()
        method.SetInitialTransform(transform, inPlace=True)
        method.Execute(fixed, moving)

    fixed, moving = at_spacing(fixed, 2), at_spacing(moving, 2)
    rigid = sitk.Euler3DTransform(sitk.CenteredTransformInitializer(fixed, moving, sitk.Euler3DTransform()))
    optimise(rigid, [4, 2, 1], 10_000, 2.0)
    affine = sitk.AffineTransform(rigid.GetMatrix(), rigid.GetTranslation(), rigid.GetCenter())
    optimise(affine, [1], 30_000, 0.2)
    return affine


def at_spacing(image: sitk.Image, spacing: float) -> sitk.Image:
    size = [
        round(count * old / spacing) for count, old in zip(image.GetSize(), image.GetSpacing(), strict=True)
    ]
    return sitk.Resample(
        image, size, sitk.Transform(), sitk.sitkLinear, image.GetOrigin(), [spacing] * 3, image.GetDirection()
    )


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
