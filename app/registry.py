"""Every page, in the order of the navigation."""

from app.page import Page

PAGES: tuple[Page, ...] = ()
