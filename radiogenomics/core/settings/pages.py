"""The page per patient and its surgical measures."""

from radiogenomics.core.settings.section import Section


class PageSettings(Section):
    """What is written for each patient, besides the images and the mask."""

    patient_pages: bool = True
    """Write cases/ID/report.html, about 3 MB for each case."""
    dicom_seg: bool = False
    """Write each DICOM case's segmentation to private/dicom_seg/ID.dcm (`--dicom-seg`)."""


class PackedAtlas(Section):
    """One label map of a user's atlas. It takes its file's place in the settings, which hold no path."""

    regions: tuple[str, ...]
    """The names of labels 1, 2 and so on, as they appear in columns."""
    voxels: str
    """The labels on the packaged 1 mm grid: one byte each, deflated, in base64."""
