"""`polytract init`: from a folder of recordings to a first `corpus.toml`."""
