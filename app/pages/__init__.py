"""One module per page: its layout, tables and routes."""
