import numpy as np
import pytest

from radiogenomics import Settings
from radiogenomics.core.case import Quality
from radiogenomics.imaging.engines import Source
from radiogenomics.imaging.prepare import prepare
from radiogenomics.study.engines import choose_engines
from radiogenomics.study.phantoms import make_phantom
from radiogenomics.study.stages.cache import CODECS


@pytest.mark.parametrize("skull", [True, False])
def test_the_cache_gives_back_the_very_values_that_were_prepared(skull):
    images, settings = make_phantom(3, spacing=3, skull=skull).images, Settings(preprocess={"spacing_mm": 3})
    sources = {name: Source(name, lambda name=name: images[name]) for name in ("T1Gd", "FLAIR")}
    prepared = prepare(sources, settings.preprocess, choose_engines(settings), Quality())
    encode, decode = CODECS["prepare"]
    again = decode({name: np.asarray(value) for name, value in encode(prepared).items()})
    for name, image in prepared.images.items():
        np.testing.assert_array_equal(again.images[name].data, image.data)
        np.testing.assert_array_equal(again.to_scans[name], prepared.to_scans[name])
    np.testing.assert_array_equal(again.brain.data, prepared.brain.data)
