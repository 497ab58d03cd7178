"""Every page, in the order of the navigation."""

from app.page import Page
from app.pages import (
    checks,
    compare,
    export,
    latent,
    overview,
    phones,
    search,
    upload,
    utterance,
    variants,
)

PAGES: tuple[Page, ...] = (
    utterance.PAGE,
    search.PAGE,
    overview.PAGE,
    phones.PAGE,
    variants.PAGE,
    compare.PAGE,
    latent.PAGE,
    upload.PAGE,
    checks.PAGE,
    export.PAGE,
)
