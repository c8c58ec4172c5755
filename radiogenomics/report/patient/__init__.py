"""The page per patient."""
