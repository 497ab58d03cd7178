"""Chromium under Playwright, kept to loopback."""

import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome")
ARGUMENTS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
    "--autoplay-policy=no-user-gesture-required",
]
VIEWPORT = {"width": 1440, "height": 900}


def launch(playwright):
    """The Chromium on PATH, or else the one that Playwright downloaded."""
    found = next(filter(None, map(shutil.which, NAMES)), None)
    return playwright.chromium.launch(executable_path=found, args=ARGUMENTS)
