"""What a browser would ask of the app. `client` is a Flask test client or a `Site`."""

import re
from html import unescape

import requests

from analysis.store import open_results
from analysis.store.layout import RECORDINGS, SpeakerEntry
from analysis.store.publishing import publishing


class Site(requests.Session):
    """Asks a running server, by path."""

    def __init__(self, url):
        super().__init__()
        self.url = url
        self.trust_env = False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, **{"timeout": 60, **options})


def page_version(index):
    return re.search(r'name="polytract-version" content="([^"]+)"', index.text)[1]


def linked_files(index):
    return [unescape(link) for link in re.findall(r'(?:src|href)="([^"]+)"', index.text)]


def audio_path(index):
    return f"/data/{page_version(index)}/audio/mtoy0/mtoy0_002"


def open_page(client, href, version):
    """The callback that fills the shell with the page at `href`."""
    outputs = [("chrome", "children"), ("page", "children"), ("shown", "data")]
    body = {
        "output": f"..{'...'.join(map('.'.join, outputs))}..",
        "outputs": [{"id": name, "property": field} for name, field in outputs],
        "inputs": [{"id": "address", "property": "data", "value": {"href": href, "count": 1}}],
        "changedPropIds": ["address.data"],
    }
    headers = {"X-Polytract-Version": version}
    return client.post("/_dash-update-component", json=body, headers=headers)


def republish(folder, *analyses):
    """Publishes a new version, as a build does, that keeps only these analyses."""
    with publishing(folder) as publisher:
        for name, speaker in open_results(folder).speakers.items():
            parts = {part: speaker.parts[part].id for part in (RECORDINGS, *analyses)}
            publisher.publish(name, SpeakerEntry(speaker.corpus, speaker.synthetic, parts))
