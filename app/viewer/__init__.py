"""The data behind the viewer in `assets/viewer/`."""
