"""Mixtures to findings."""
