"""Every page, in the order of the navigation."""

from app.page import Page
from app.pages import compare, utterance

PAGES: tuple[Page, ...] = (
    utterance.PAGE,
    compare.PAGE,
)
