"""One module per file format. `registry` lists them."""
