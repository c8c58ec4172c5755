"""SimpleITK's registration, set up for speed."""

import SimpleITK as sitk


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
