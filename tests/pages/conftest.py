from urllib.parse import parse_qsl, urlsplit

import pytest

from app.server import context
from app.server.config import ServerConfig
from app.server.factory import create_app
from app.shell import render
from app.view import View
from tests.support.workbench import build_hostile


class App:
    """The pages of one results folder, without a browser."""

    def __init__(self, folder):
        self.server = create_app(ServerConfig(results=folder))
        self.get = self.server.test_client().get
        with self.server.test_request_context():
            self.results = context.results()

    def view(self, href):
        split = urlsplit(href)
        return View(self.results, split.path.strip("/"), (), dict(parse_qsl(split.query)))

    def components(self, href):
        """All that the page holds, its bars included."""
        with self.server.test_request_context():
            chrome, body, _ = render(self.results, href)
        return list(flatten([chrome, body]))

    def text(self, href):
        return " ".join(part for part in self.components(href) if isinstance(part, str))

    def links(self, href):
        return [part for part in self.components(href) if getattr(part, "href", None)]


def flatten(children):
    if isinstance(children, list | tuple):
        for child in children:
            yield from flatten(child)
    elif children is not None:
        yield children
        yield from flatten(getattr(children, "children", None))


@pytest.fixture(scope="session")
def demo(demo_results):
    return App(demo_results)


@pytest.fixture(scope="session")
def sparse(sparse_results):
    return App(sparse_results)


@pytest.fixture(scope="session")
def hostile(made_once, built):
    return App(build_hostile(made_once, built))


@pytest.fixture
def open_app():
    return App
