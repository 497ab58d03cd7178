"""Acoustics to one Gaussian mixture per frame."""
