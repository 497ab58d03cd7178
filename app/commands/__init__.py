"""What each command prints. Only app.cli imports these, and only when one runs."""
