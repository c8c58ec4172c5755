"""Finding subtypes without labels."""
