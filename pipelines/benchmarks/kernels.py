"""Our image kernels beside the libraries' own, on one thread and a generated head at 1 mm.

python -m pipelines.benchmarks.kernels
"""

import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import nibabel as nib
import numpy as np
import SimpleITK
from scipy import ndimage
from skimage.measure import marching_cubes, mesh_surface_area
from threadpoolctl import threadpool_limits

from pipelines.benchmarks.itk_registration import register
from radiogenomics.core.case import Quality
from radiogenomics.core.image import Image
from radiogenomics.features.distance import distance_to
from radiogenomics.features.mesh import area_and_volume
from radiogenomics.io.images.itk import to_itk
from radiogenomics.io.images.volumes import file_scan, read_file, write_volume
from radiogenomics.preprocess.bias import correct_bias
from radiogenomics.preprocess.coregister import coregister
from radiogenomics.preprocess.linear import motion
from radiogenomics.preprocess.resample import resample, resample_labels, sample
from radiogenomics.preprocess.separable import smooth
from radiogenomics.study.phantoms import make_phantom

Work = Callable[[], object]


def contests(folder: Path) -> Iterator[tuple[str, Work, dict[str, Work]]]:
    phantom = make_phantom(0, spacing=1)
    image, labels, tumour = phantom.images["T1"], phantom.labels, phantom.labels.mask()
    turn = motion(np.array([1.3, 2.1, -0.7, 0.1, 0.05, -0.08]), np.zeros(3))
    voxels = np.linalg.inv(image.affine) @ turn @ image.affine
    itk, itk_labels = (SimpleITK.GetImageFromArray(volume.data) for volume in (image, labels))
    itk_turn = SimpleITK.AffineTransform(voxels[2::-1, 2::-1].ravel(), voxels[2::-1, 3])
    points = np.random.default_rng(0).normal(0, 1, (3, 60, 70, 60)) + 3 * np.indices((60, 70, 60))

    def itk_n4() -> object:
        coarse, n4 = SimpleITK.Shrink(itk, [5] * 3), SimpleITK.N4BiasFieldCorrectionImageFilter()
        n4.SetMaximumNumberOfIterations([30, 30])
        n4.Execute(coarse, coarse > 0)
        return itk / SimpleITK.Exp(n4.GetLogBiasFieldAsImage(itk))

    moved, file = Image(phantom.images["T2"].data, turn @ image.affine), folder / "scan.nii.gz"
    write_volume(file, image.with_data(image.data.astype(np.int16)))
    itk_pair = to_itk(image), to_itk(moved)

    yield (
        "Affine registration",
        lambda: coregister(image, moved, False),
        {"SimpleITK": lambda: register(*itk_pair)},
    )
    yield (
        "Reading a .nii.gz",
        lambda: read_file(file_scan(file), Quality()),
        {
            "nibabel": lambda: np.asarray(nib.load(file).dataobj),
            "SimpleITK": lambda: SimpleITK.ReadImage(file),
        },
    )
    yield "N4", lambda: correct_bias(image), {"SimpleITK": itk_n4}
    yield (
        "Resampling an image",
        lambda: resample(image, image.grid, turn),
        {
            "scipy": lambda: ndimage.affine_transform(image.data, voxels, order=1),
            "SimpleITK": lambda: SimpleITK.Resample(itk, itk_turn),
        },
    )
    yield (
        "Resampling labels",
        lambda: resample_labels(labels, labels.grid, turn),
        {"SimpleITK": lambda: SimpleITK.Resample(itk_labels, itk_turn, SimpleITK.sitkLabelLinear)},
    )
    yield (
        "Interpolating at points",
        lambda: sample(image.data, points),
        {"scipy": lambda: ndimage.map_coordinates(image.data, points, order=1, mode="nearest")},
    )
    yield (
        "Gaussian smoothing",
        lambda: smooth(image.data, 3.0),
        {
            "scipy": lambda: ndimage.gaussian_filter(image.data, 3.0),
            "SimpleITK": lambda: SimpleITK.SmoothingRecursiveGaussian(itk, 3.0),
        },
    )
    yield (
        "Distance transform",
        lambda: distance_to(tumour, np.ones(3)),
        {
            "scipy": lambda: ndimage.distance_transform_edt(~tumour),
            "SimpleITK": lambda: SimpleITK.SignedMaurerDistanceMap(itk_labels),
        },
    )
    yield (
        "Mesh area",
        lambda: area_and_volume(tumour, np.ones(3)),
        {"scikit-image": lambda: mesh_surface_area(*marching_cubes(tumour, 0.5)[:2])},
    )


def cpu_seconds(work: Work) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


def main() -> None:
    SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    print("| Kernel | Ours, ms | The libraries' time over ours |", "|---|---|---|", sep="\n")
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        for name, work, peers in contests(Path(folder)):
            ours = cpu_seconds(work)
            ratios = ", ".join(f"{peer} {cpu_seconds(theirs) / ours:.1f}" for peer, theirs in peers.items())
            print(f"| {name} | {1000 * ours:.0f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
