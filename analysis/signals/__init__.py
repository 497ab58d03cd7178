"""Utterances to aligned, cleaned frames."""
