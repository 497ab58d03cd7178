"""Where the bundled files are: beside `app` in a checkout, inside it once installed."""

from pathlib import Path

from analysis.cache import cache_folder

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = (_PACKAGE / "assets").is_dir()
_ROOT = _PACKAGE if _INSTALLED else _PACKAGE.parent

ASSETS = _ROOT / "assets"
DEMO_CORPUS = _ROOT / "precomputed" / "demo"


def demo_results() -> Path:
    return (cache_folder() if _INSTALLED else _ROOT / "precomputed") / "demo-results"
