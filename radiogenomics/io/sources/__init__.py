"""One module per way that scans are laid out. io.discovery is the only way in."""
