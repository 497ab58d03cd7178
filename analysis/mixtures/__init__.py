"""Gaussian-mixture mathematics."""
