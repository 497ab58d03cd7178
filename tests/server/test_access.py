"""Who is answered. Requests are made in this process, so no address here is ever contacted."""

import re

import pytest

from analysis.store import MANIFEST
from tests.support.site import audio_path, linked_files, page_version

PASSWORD = "ʃɪbə:lɛθ"
LOGIN = ("anyone", PASSWORD)
PROXY = {"proxy_auth": True, "host_names": frozenset({"lab.example"})}


def test_every_route_but_the_health_check_needs_the_password(client):
    asker = client(password=PASSWORD)
    rules = [rule for rule in asker.application.url_map.iter_rules() if rule.rule != "/health"]
    assert {"/_dash-update-component", "/_dash-layout"} < {rule.rule for rule in rules}
    for rule in rules:
        for method in rule.methods:
            response = asker.open(re.sub(r"<.*?>", "x", rule.rule), method=method)
            assert response.status_code == 401, (method, rule)
            assert response.www_authenticate.type == "basic"


def test_only_the_right_password_gives_audio(client):
    asker = client(password=PASSWORD)
    audio = audio_path(asker.get("/", auth=LOGIN))
    assert asker.get(audio, auth=LOGIN, base_url="http://lab.example").data.startswith(b"RIFF")
    for wrong in [None, ("anyone", ""), ("anyone", PASSWORD[:-1]), (PASSWORD, "")]:
        assert asker.get(audio, auth=wrong).status_code == 401
    for header in ["Basic", "Basic ???", "Bearer x", "Digest password"]:
        assert asker.get(audio, headers={"Authorization": header}).status_code == 401


@pytest.mark.parametrize("settings", [{}, {"password": PASSWORD}, PROXY])
def test_the_health_check_is_open_and_says_nothing(client, settings):
    response = client(**settings).get("/health", base_url="http://balancer.example")
    assert (response.status_code, response.text) == (200, "ok")


def test_without_a_password_only_loopback_names_are_answered(client):
    asker = client()
    for host in ["localhost", "LOCALHOST:8050", "127.0.0.1:8050", "[::1]:8050", "[::1]"]:
        assert asker.get("/", headers={"Host": host}).status_code == 200, host
    for host in ["lab.example", "localhost.example", "127.0.0.1.example:8050", "0.0.0.0", ""]:
        response = asker.get("/", environ_overrides={"HTTP_HOST": host})
        assert response.status_code == 403, host
        assert "POLYTRACT_PASSWORD" in response.text


@pytest.mark.parametrize(
    "origin", [{"REMOTE_ADDR": "192.0.2.1"}, {"HTTP_X_FORWARDED_FOR": "192.0.2.1"}]
)
def test_other_machines_are_answered_only_behind_a_declared_proxy(client, origin):
    assert client().get("/", environ_overrides=origin).status_code == 403
    assert client(**PROXY).get("/", environ_overrides=origin).status_code == 200


def test_behind_a_proxy_only_its_names_are_added(client):
    asker = client(**PROXY)
    assert asker.get("/", base_url="http://lab.example:8443").status_code == 200
    assert asker.get("/", base_url="http://other.example").status_code == 403


def test_a_proxy_does_not_lift_the_password(client):
    assert client(password=PASSWORD, **PROXY).get("/").status_code == 401


def test_other_sites_cannot_post(client):
    response = client().post("/_dash-update-component", headers={"Sec-Fetch-Site": "cross-site"})
    assert response.status_code == 403


def test_no_address_reaches_a_file_by_its_path(client, own_results):
    secret = own_results.parent / "secret.wav"
    secret.write_text("not for the web")
    asker = client(own_results)
    data = f"/data/{page_version(asker.get('/'))}"
    starts = ["", "/assets", "/static", "/_dash-component-suites/dash", f"{data}/audio/mtoy0"]
    targets = [str(secret), str(own_results / MANIFEST), f"/{secret.name}", f"/{MANIFEST}"]
    for start in starts:
        for climb in ["", "/..", "/.." * 12, "/%2e%2e" * 12, "/..%2f" * 12]:
            for target in targets:
                body = asker.get(start + climb + target).data
                assert b"not for the web" not in body
                assert b'"speakers"' not in body


def test_pages_are_confined_to_their_own_host(client):
    index = client().get("/")
    policy = index.headers["Content-Security-Policy"]
    sources = {source for rule in policy.split("; ") for source in rule.split()[1:]}
    hashes = {source for source in sources if source.startswith("'sha256-")}
    assert sources - hashes == {"'self'", "'none'", "'unsafe-inline'", "data:", "blob:"}
    assert "unsafe" not in re.search(r"script-src[^;]*", policy)[0]
    assert index.headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert all(re.match(r"/\w|data:image/", link) for link in linked_files(index))


def test_a_crash_is_logged_and_not_shown(client, monkeypatch, caplog):
    monkeypatch.setenv("FLASK_DEBUG", "1")
    monkeypatch.setenv("DASH_DEBUG", "true")
    asker = client()
    asker.application.add_url_rule("/crash", "crash", lambda: {}["private detail"])
    response = asker.get("/crash")
    assert response.status_code == 500
    assert response.text == "Polytract could not answer. The server's log has the details."
    assert "private detail" in caplog.text
