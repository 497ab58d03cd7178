"""What the Latent page asks of a model, and the shape of the answer."""
