"""Factor analysis, probabilistic PCA and GTM over joint vectors."""
