"""One module per image format. io.images is the only way in."""
