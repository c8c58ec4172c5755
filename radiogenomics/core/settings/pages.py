"""The page per patient and its surgical measures."""

from radiogenomics.core.settings.section import Section


class PageSettings(Section):
    """The page per patient and its surgical measures."""
