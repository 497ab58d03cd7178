"""One module per page: layout and callbacks."""
