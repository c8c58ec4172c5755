"""Denoising, bias correction, registration and intensity matching."""
