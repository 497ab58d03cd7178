"""Comparing results folders."""

from analysis.store import open_results


def contents(folder):
    """A digest of each published part, whose every file has been checked against its checksum."""
    speakers = open_results(folder).speakers.values()
    parts = {(s.name, name): part for s in speakers for name, part in s.parts.items()}
    assert all(part.is_intact() for part in parts.values()), f"{folder} is damaged"
    return {key: part.index.content for key, part in parts.items()}
