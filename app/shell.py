"""The frame around every page, and the one callback that turns an address into a page."""

from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from analysis.store import Results
from app import widgets as w
from app.downloads import add_table_route
from app.filters import filter_bar
from app.page import Page
from app.registry import PAGES
from app.search.walk import KEYS as WALK_KEYS
from app.server import context
from app.server.context import url
from app.view import AbsentError, LinkError, View, address

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="#d55e00" '
    'd="M0 14C3 14 2.5 2 5 2S6.5 10 8.3 10 9.5 5 11.5 5 13 14 16 14Z"/></svg>'
)
_KEYS = (
    ("1 – 9, 0", "Go to a page, in the order of the top bar"),
    ("Tab, Enter", "Move between controls, and use one"),
    *WALK_KEYS,
    ("t", "Switch between light and dark"),
    ("?", "Show this help"),
    ("Esc", "Close this help or a menu"),
)


def install(dash_app: Dash) -> None:
    # A browser asks for an icon file again at every change of address, so ours is inline.
    icon = f'<link rel="icon" href="data:image/svg+xml,{quote(_ICON)}">'
    index = dash_app.index_string.replace("{%favicon%}", icon)
    dash_app.index_string = index.replace("<html>", '<html lang="en">')
    dash_app.layout = html.Div(
        [
            dcc.Store(id="address"),
            dcc.Store(id="shown"),
            html.Div(id="chrome"),
            html.Main(id="page"),
        ],
        id="shell",
    )

    def script(name: str) -> ClientsideFunction:
        return ClientsideFunction("shell", name)

    dash_app.clientside_callback(script("address"), Output("address", "data"), Input("shell", "id"))
    dash_app.callback(
        Output("chrome", "children"),
        Output("page", "children"),
        Output("shown", "data"),
        Input("address", "data"),
    )(_route)
    dash_app.clientside_callback(script("shown"), Input("shown", "data"), prevent_initial_call=True)
    add_table_route(dash_app.server, PAGES)
    for page in PAGES:
        if page.routes:
            page.routes(dash_app.server)


def _route(visit: dict[str, Any]) -> tuple[w.Children, w.Children, dict[str, Any]]:
    chrome, body, shown = render(context.results(), visit["href"])
    return chrome, body, {**shown, "href": visit["href"], "visit": visit["count"]}


def render(results: Results, href: str) -> tuple[w.Children, w.Children, dict[str, str]]:
    """The bars, the page, and for the browser either a title or another address to go to."""
    split = urlsplit(href)
    path = split.path.removeprefix(url("/").rstrip("/"))
    slug, *parts = [unquote(part) for part in path.split("/") if part] or [""]
    page = next((page for page in PAGES if page.slug == slug), None)
    in_path = page is not None and page.speaker_in_path
    view = View(results, slug, tuple(parts), dict(parse_qsl(split.query)), in_path)
    try:
        if not slug:
            return None, None, {"redirect": _home(view)}
        if page is None:
            raise LinkError(f"There is no page “{slug}”.")
        chrome = [*_bars(view, page), filter_bar(view, page.filters)]
        try:
            body = page.layout(view)
        except AbsentError as error:
            body = w.empty(f"No {page.title} page for {view.speaker_name}", str(error))
    except LinkError as error:
        return _bars(View(results, "", (), {}), None), _stale(view, error), {"title": "Polytract"}
    return chrome, body, {"title": f"{page.title} · {view.speaker_name} · Polytract"}


def _home(view: View) -> str:
    """The frame whose two heaviest modes are most even and furthest apart, if there is one."""
    best, href = 0.0, view.to("utterance", view.speaker_name, speaker=None)
    if view.analysis is None:
        return href
    for coil in view.coils:
        densities = view.analysis.coils[coil]
        modes = densities.modes
        # Its neighbours must be multimodal too, and the measured position no surprise.
        steady = np.convolve(modes.counts > 1, np.ones(5), "same") * (modes.counts > 1)
        rows = np.flatnonzero((steady > 0) & (densities.region < 0.9))
        if not len(rows):
            continue
        first = modes.offsets[rows]
        apart = np.linalg.norm(modes.means[first] - modes.means[first + 1], axis=1)
        clarity = modes.weights[first + 1] * apart * steady[rows] ** 2
        if clarity.max() > best:
            best, row = clarity.max(), rows[clarity.argmax()]
            href = view.frame_link(view.frames.row_utterance[row], view.frames.row_time[row], coil)
    return href


def _stale(view: View, error: LinkError) -> Component:
    actions = [w.button("Start from the beginning", url("/"))]
    if error.key and view.text(error.key):
        mended = view.link(**{error.key: None})
        actions.insert(0, w.button(f"Open it without “{error.key}”", mended))
    elif view.parts:
        speaker = [name for name in view.parts[:-1][:1] if name in view.results.speakers]
        actions.insert(0, w.button("Open this page afresh", address(view.slug, speaker, {})))
    reason = f"{error} The link may be mistyped, or made for results that were since rebuilt."
    return w.empty("This link leads nowhere", reason, *actions)


def _bars(view: View, current: Page | None) -> list[Component]:
    links = [
        html.A(
            page.title,
            href=view.to(page.slug),
            **w.attrs(aria_current="page" if page is current else None, data_key=str(number % 10)),
        )
        for number, page in enumerate((page for page in PAGES if page.offered(view)), 1)
    ]
    bar = html.Header(
        [
            html.A("Polytract", href=url("/"), className="brand"),
            html.Nav(links),
            w.synthetic_mark(view),
            html.Button("Copy link", className="tool", **w.attrs(data_action="copy")),
            html.Button("◐ Theme", className="tool", **w.attrs(data_action="theme", data_key="t")),
            html.Button("? Help", className="tool", **w.attrs(data_action="help", data_key="?")),
        ],
        id="top",
    )
    return [bar, _help(current)]


def _help(page: Page | None) -> Component:
    def section(title: str, keys: tuple[tuple[str, str], ...]) -> list[Component]:
        rows = [part for key, does in keys for part in (html.Dt(html.Kbd(key)), html.Dd(does))]
        return [html.H3(title), html.Dl(rows)] if keys else []

    return html.Dialog(
        [
            html.H2("Keys"),
            *(section(page.title, page.keys) if page else []),
            *section("Everywhere", _KEYS),
            w.note(
                "Rest on a dotted term for its meaning. Blue numbers and the points of a plot "
                "lead to their frames. The address holds the whole view, so a copied link "
                "restores it."
            ),
            html.Button("Close", className="button", **w.attrs(data_action="help")),
        ],
        id="help",
    )
