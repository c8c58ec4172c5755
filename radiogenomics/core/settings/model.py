"""The model and its validation."""

from radiogenomics.core.settings.section import Section


class ModelSettings(Section):
    """The model and its validation."""
