"""Each request here goes to the workbench that the test has started, on 127.0.0.1."""

import http.client
import json
import os
import re
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
import viser

import splash_sim
from splash_sim import InputError

HANDSHAKE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Protocol": f"viser-v{viser.__version__}",
}


@pytest.fixture(scope="module")
def served():
    with splash_sim.open_workbench() as bench:
        yield bench


def ask(url, path="/", **headers):
    port = urlsplit(url).port
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    sent = {name: value.format(port=port) for name, value in headers.items() if value is not None}
    connection.request("GET", path, headers=sent)
    response = connection.getresponse()
    response.read()
    connection.close()
    return response


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("127.0.0.1:{port}", "http://127.0.0.1:{port}", 101),
        ("localhost:{port}", "http://localhost:{port}", 101),
        ("127.0.0.1:{port}", "https://other.example", 403),
        ("127.0.0.1:{port}", "http://127.0.0.1:{port}.other.example", 403),
        ("127.0.0.1:{port}", "http://127.0.0.1:1", 403),
        ("127.0.0.1:{port}", "null", 403),
        ("127.0.0.1:{port}", None, 403),
        ("other.example:{port}", "http://other.example:{port}", 403),  # DNS rebinding
        ("other.example:{port}", "http://127.0.0.1:{port}", 403),
    ],
)
def test_only_its_own_page_may_connect(served, host, origin, status):
    assert ask(served.url, Host=host, Origin=origin, **HANDSHAKE).status == status


def test_the_page_is_served_only_under_its_own_name_and_may_reach_nothing_else(served):
    assert ask(served.url, Host="other.example:{port}").status == 403
    page = ask(served.url)
    assert page.status == 200
    policy = dict(part.strip().split(" ", 1) for part in page.headers["Content-Security-Policy"].split(";"))
    assert policy["connect-src"] == f"'self' {served.url.replace('http', 'ws')} data: blob:"
    assert "http" not in policy["default-src"] and "https" not in policy["frame-ancestors"]


def test_a_link_cannot_give_the_page_orders(served):
    response = ask(served.url, "/?playbackPath=data:,")
    assert (response.status, response.headers["Location"]) == (302, "/")
    assert ask(served.url, "/review").status == 404


def test_a_request_to_share_opens_no_tunnel(served, monkeypatch):
    monkeypatch.setattr("viser._viser.ViserTunnel", lambda *_: pytest.fail("a tunnel was opened"))
    assert served._page.server.request_share_url() is None


def test_a_taken_port_is_refused_by_name(served, cli, tmp_path):
    port = urlsplit(served.url).port
    code, output, errors = cli("workbench", "--no-browser", "--port", port, "--keep", tmp_path)
    assert (code, output) == (2, "") and f"port {port}: cannot be used" in errors


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "viser", None)
    with pytest.raises(InputError, match=r"\[workbench\]"):
        splash_sim.open_workbench()


def test_the_command_prints_one_line_listens_on_loopback_alone_and_stops_cleanly(pytestconfig, tmp_path):
    command = [sys.executable, "-m", "splash_sim", "workbench", "--json", "--pieces", "workshop"]
    command += ["--keep", tmp_path]
    talkative = os.environ | {"BROWSER": "echo opened %s"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, env=talkative, **pipes) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert f"opened {url}\n" in process.stderr
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+", url) and ask(url).status == 200
            listening = [
                one for one in psutil.Process(process.pid).net_connections() if one.status == "LISTEN"
            ]
            assert [tuple(one.laddr) for one in listening] == [("127.0.0.1", urlsplit(url).port)]
        finally:
            process.send_signal(signal.SIGTERM)
        assert (process.stdout.read(), process.wait(60)) == ("", 0)
