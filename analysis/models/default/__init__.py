"""The default model: a held-out regression, its spread, and the variants that tokens show."""
