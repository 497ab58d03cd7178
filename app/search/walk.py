"""Stepping through a search's results from the frames that they open."""

from urllib.parse import parse_qsl

from dash import html
from dash.development.base_component import Component

from app import widgets as w
from app.search.hits import Hits, find, window
from app.view import View, query_text

PAGE_ROWS = 25
KEYS = (("[  ]", "Previous and next search result, once one is open"),)


def result_link(search: View, hits: Hits, hit: int, rank: int) -> str:
    """Opens a hit's frame, and remembers the search and its place in it, from 0."""
    query = query_text({**search.params, "speaker": search.speaker_name, "page": None})
    return hits.link(hit, search=query, hit=rank + 1)


def walk_bar(view: View) -> Component | None:
    """None unless the page was opened from a search."""
    if not view.text("search"):
        return None
    search = View(view.results, "search", (), dict(parse_qsl(view.text("search"))))
    hits = find(search)
    rank = view.position("hit", len(hits)) - 1
    first = max(rank - 1, 0)
    near = window(search, hits, first, rank + 2)

    def step(text: str, to: int, key: str) -> Component:
        if not 0 <= to < len(hits):
            return html.Span(text, className="option spent")
        href = result_link(search, near, to - first, to)
        return html.A(text, href=href, className="option", **w.attrs(data_key=key))

    place = html.A(
        f"Result {rank + 1:,} of {len(hits):,}",
        href=search.link(page=rank // PAGE_ROWS + 1),
        className="option",
        **w.attrs(data_hint="Back to the results. The keys [ and ] step through them."),
    )
    steps = [step("‹ Previous", rank - 1, "["), place, step("Next ›", rank + 1, "]")]
    return html.Span(steps, id="walk", className="segments")
