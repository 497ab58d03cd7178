"""Serving the app: settings, access control and failures."""
