"""Files on disk to utterances."""
