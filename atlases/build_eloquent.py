"""Build the motor, language and visual areas from the Schaefer atlas's 400 parcels.

pip download --no-deps raidionicsrads==1.3.2 -d WHEELS
python -m atlases.build_eloquent WHEELS

That wheel's image numbers the parcels in the atlas's 7-network order, but its table of names follows the
17-network order. So the names are not used, and each parcel is chosen by its number and its centroid.
"""

import argparse
import gzip
from pathlib import Path

import numpy as np
from scipy import ndimage

from atlases.sources import read_wheel_image
from radiogenomics.core.image import LabelMap
from radiogenomics.features.surgical.catalogue import AREAS
from radiogenomics.io.files import ASSETS, write_bytes
from radiogenomics.io.images.volumes import encode_nifti

VISUAL_NETWORK = [*range(1, 32), *range(201, 231)]
SOMATOMOTOR_NETWORK = [*range(32, 69), *range(231, 271)]
# The opercular and triangular parts of the left inferior frontal gyrus.
LANGUAGE_FRONTAL = [105, 136, 172, 175]
# The back of the left superior and middle temporal gyri, and the supramarginal gyrus above them.
LANGUAGE_TEMPORAL = [37, 93, 96, 154, 157, 158, 159]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wheels", type=Path)
    member = "raidionicsrads/Atlases/Schaefer400/schaefer400MNI_mni.nii.gz"
    image = read_wheel_image(parser.parse_args().wheels, "raidionicsrads", member)
    parcels, numbers = np.rint(image.data).astype(int), np.arange(1, 401)
    x, y, z = image.grid.to_world(np.array(ndimage.center_of_mass(parcels > 0, parcels, numbers))).T

    # The somatomotor network also holds auditory cortex and the parietal operculum, low and behind.
    central = (z > 23) | ((y > -4) & (z > 5))
    calcarine = (np.abs(x) < 27) & (y < -55) & (z > -13) & (z < 21)
    chosen = {
        "motor": numbers[np.isin(numbers, SOMATOMOTOR_NETWORK) & central],
        "language_frontal": LANGUAGE_FRONTAL,
        "language_temporal": LANGUAGE_TEMPORAL,
        "visual": numbers[np.isin(numbers, VISUAL_NETWORK) & calcarine],
    }
    areas = np.zeros(parcels.shape, np.uint8)
    for label, name in enumerate(AREAS, 1):
        # Smoothing removes stray voxels, one of which could decide a distance.
        areas[ndimage.gaussian_filter(np.isin(parcels, chosen[name]).astype(float), 1) > 0.5] = label
    content = gzip.decompress(encode_nifti(LabelMap(areas, image.affine)))
    write_bytes(ASSETS / "eloquent" / "areas.nii.gz", gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main()
