import shutil

import pytest

from app.server.config import ServerConfig
from app.server.factory import create_app


@pytest.fixture
def client(toy_results):
    """`client(password=...)` asks an app with those settings, in this process."""

    def make(results=toy_results, **settings):
        return create_app(ServerConfig(results, **settings)).test_client()

    return make


@pytest.fixture
def own_results(toy_results, tmp_path):
    return shutil.copytree(toy_results, tmp_path / "results")
