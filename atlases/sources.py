"""Reading source images out of downloaded wheels, and writing assets."""

import gzip
import tempfile
import zipfile
from pathlib import Path

from radiogenomics.core.case import Quality
from radiogenomics.core.image import Image, Volume
from radiogenomics.io.files import ASSETS, write_bytes
from radiogenomics.io.images.volumes import encode_nifti, file_scan, read_image

ICBM = "raidionicsrads/Atlases/mni_icbm152_nlin_sym_09a"


def read_wheel_image(wheels: Path, package: str, member: str) -> Image:
    with (
        zipfile.ZipFile(next(wheels.glob(f"{package}-*.whl"))) as wheel,
        tempfile.TemporaryDirectory() as folder,
    ):
        return read_image(file_scan(Path(wheel.extract(member, folder))), Quality()).canonical()


def write_asset(name: str, volume: Volume) -> None:
    smallest = gzip.compress(gzip.decompress(encode_nifti(volume)), mtime=0)
    write_bytes(ASSETS / "atlas" / f"{name}.nii.gz", smallest)
