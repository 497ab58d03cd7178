"""Reruns of an analysis on altered data or settings."""
