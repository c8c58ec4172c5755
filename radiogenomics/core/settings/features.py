"""Which features are measured, and how."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from radiogenomics.core.settings.pages import PackedAtlas
from radiogenomics.core.settings.section import Section

MAX_LEVELS = 4096


class FeatureSettings(Section):
    """Which features are measured, and how."""

    set: Literal["paper", "full"] = "paper"
    """The paper's features, or those and the IBSI families as well (`--features`)."""
    bin_count: int = Field(default=16, ge=2, le=MAX_LEVELS)
    """Grey levels for texture, spread over each region's range of intensities."""
    bin_width: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """Width of a grey level, in place of `bin_count`. Normal brain is 100; maps keep `bin_count`."""
    directions: Literal["averaged", "merged"] = "averaged"
    """Average the GLCM and GLRLM features of the 13 directions, or merge their matrices first."""
    local_intensity: bool = False
    """Add IBSI's intensity peaks, Moran's I and Geary's C, which take longer than all the rest."""
    log_sigmas_mm: tuple[Annotated[float, Field(ge=0.5, le=20)], ...] = ()
    """Also measure the Laplacian of Gaussian of every image, at each of these scales."""
    wavelet: str | None = None
    """Also measure the eight bands of this undecimated wavelet, by its PyWavelets name, such as `coif1`."""
    pyradiomics: str | None = None
    """A pyradiomics parameter file. Its features replace all of ours but volume and location."""
    surgical: bool = True
    """Add the surgical measures. A patient's page shows them either way."""
    atlases: tuple[str | PackedAtlas, ...] = ()
    """Your own atlases in MNI space, as files or folders (`--atlas`). Each region gets its own columns."""

    @model_validator(mode="after")
    def _check_wavelet(self) -> Self:
        if self.wavelet is not None:
            import pywt

            if self.wavelet not in pywt.wavelist(kind="discrete"):
                raise ValueError(f"{self.wavelet!r} is no discrete wavelet; try haar, db2 or coif1")
        return self
