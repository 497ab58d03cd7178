"""The shipped nginx example and systemd unit, and an open page through a rebuild."""

import configparser
import os
import re
import shlex
import shutil
import socket
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.processes import POLYTRACT, ROOT, free_port, listens, running, serving
from tests.support.site import Site, audio_path, linked_files, republish

LOGIN = ("colleague", "sesame")
NGINX_AROUND = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server { listen 127.0.0.1:PORT; include example.conf; }
}
"""


@pytest.fixture
def context_options():
    return {"http_credentials": dict(zip(["username", "password"], LOGIN, strict=True))}


@contextmanager
def behind_nginx(server, folder, *, checks_passwords=False):
    nginx = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    if nginx is None:
        pytest.skip("needs nginx")
    example = (ROOT / "deploy" / "nginx.conf").read_text()
    example = example.replace("http://127.0.0.1:8050", server.url.removesuffix("/polytract"))
    if checks_passwords:
        example = example.replace("# auth_basic", "auth_basic").replace("/etc/nginx", str(folder))
        (folder / "polytract.htpasswd").write_text(":{PLAIN}".join(LOGIN))
    port = free_port()
    (folder / "example.conf").write_text(example)
    (folder / "nginx.conf").write_text(NGINX_AROUND.replace("PORT", str(port)))
    with running([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        proxy.wait_for(lambda: listens(port))
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def lab(toy_results, tmp_path_factory):
    """nginx's address, in front of the command and settings of the systemd unit."""
    folder = tmp_path_factory.mktemp("lab")
    text = (ROOT / "deploy" / "polytract.service").read_text().replace("/var/cache", str(folder))
    lines = re.findall(r"^Environment=(.*)", text, re.MULTILINE)
    settings = dict(pair.split("=") for line in lines for pair in line.split())
    unit = configparser.ConfigParser(strict=False)
    unit.read_string(text.replace("/srv/polytract/results", str(toy_results)))
    program, *arguments = shlex.split(unit["Service"]["ExecStart"])
    assert Path(program).name == POLYTRACT.name
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(folder / "notify"))
        systemd.settimeout(60)
        settings |= {"POLYTRACT_PASSWORD": LOGIN[1], "NOTIFY_SOCKET": folder / "notify"}
        with (
            serving(toy_results, command=[POLYTRACT, *arguments], **settings) as server,
            behind_nginx(server, folder) as url,
        ):
            assert b"READY=1" in systemd.recv(1024)  # which Type=notify waits for
            yield url


def test_nginx_passes_on_the_password_compression_caching_and_ranges(lab):
    with Site(lab) as site:
        assert site.get("/polytract/health").text == "ok"
        assert site.get("/polytract/").status_code == 401
        site.auth = LOGIN
        index = site.get("/polytract")
        assert (index.url, index.headers["Server"][:5]) == (f"{lab}/polytract/", "nginx")
        script = next(link for link in linked_files(index) if "dash_renderer" in link)
        packed = site.get(script, headers={"Accept-Encoding": "gzip"})
        assert packed.headers["Content-Encoding"] == "gzip"
        audio = site.get(f"/polytract{audio_path(index)}", headers={"Range": "bytes=8-11"})
        assert (audio.status_code, audio.content) == (206, b"WAVE")
        assert audio.headers["Cache-Control"] == "private, max-age=31536000, immutable"


def test_every_page_works_under_the_sub_path(lab, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{lab}/polytract/")
    page.wait_for_url(re.compile("/polytract/utterance/mtoy0"))
    links = page.locator("#top nav a")
    expect(links.first).to_be_visible()
    assert links.count() > 3
    for link in links.all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        page.wait_for_load_state("networkidle")
        linked = page.locator("a[href^='/']").evaluate_all("links => links.map(a => a.href)")
        asked.extend(linked)
    assert any("/data/" in url for url in asked)
    assert [url for url in asked if url.startswith("http") and "/polytract/" not in url] == []


def test_nginx_may_do_the_authentication_only_when_that_is_declared(toy_results, tmp_path):
    prefix = {"POLYTRACT_PREFIX": "/polytract"}
    with serving(toy_results, **prefix) as server, behind_nginx(server, tmp_path) as url:
        assert Site(url).get("/polytract/").status_code == 403
    declared = {"POLYTRACT_PROXY_AUTH": 1, "POLYTRACT_HOST_NAMES": "lab.example", **prefix}
    with (
        serving(toy_results, **declared) as server,
        behind_nginx(server, tmp_path, checks_passwords=True) as url,
        Site(url) as site,
    ):
        site.headers["Host"] = "lab.example"
        assert site.get("/polytract/").status_code == 401
        assert site.get("/polytract/", auth=LOGIN).status_code == 200


def test_an_open_page_asks_to_be_reloaded_after_a_rebuild(toy_results, tmp_path, page, faults):
    results = shutil.copytree(toy_results, tmp_path / "results")
    with serving(results) as server:
        page.goto(f"{server.url}/phones")
        expect(page.locator("#chrome")).to_contain_text("paper")
        page.wait_for_load_state("networkidle")
        assert not faults
        republish(results, "default")
        page.locator("#top nav a").first.click()
        notice = page.locator("#server-notice")
        expect(notice).to_contain_text("The results have changed")
        expect(page.locator("#top nav a[aria-current]")).to_have_text("Phones")
        with page.expect_navigation():
            notice.get_by_role("button", name="Reload").click()
        assert any("410" in fault for fault in faults)
        faults.clear()
        expect(page.locator("#top nav a").first).to_have_attribute("aria-current", "page")
        expect(page.locator("#chrome")).not_to_contain_text("paper")
        page.goto("about:blank")
