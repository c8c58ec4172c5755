"""Image files, and images of other libraries, as volumes."""
