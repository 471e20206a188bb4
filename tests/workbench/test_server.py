import socket
import threading
from urllib.parse import urlsplit

import pytest
import requests
from builders import map_study, town
from pages import serving

from bluegreen import Cancelled, progress, run_study
from bluegreen.workbench.jobs import Job, Jobs

pytestmark = pytest.mark.usefixtures("without_figures")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    study = map_study(tmp_path_factory.mktemp("study"), {2024: town(64)})
    with serving(study.parent) as running, requests.Session() as session:
        session.trust_env = False
        parts = urlsplit(running.address)
        running.port = parts.port
        running.token = parts.query.removeprefix("token=")
        running.study = study

        def call(path, method="GET", token=running.token, **options):
            request = session.prepare_request(requests.Request(method, running.address, **options))
            request.url = f"http://{parts.netloc}/{token}/{path}" if token else f"http://{parts.netloc}/{path}"
            return session.send(request)

        running.call = call
        yield running


def test_it_listens_on_loopback_alone(server):
    assert server.address.startswith("http://127.0.0.1:") and len(server.token) >= 32
    # The address would be taken if the server listened on all of them.
    socket.create_server(("127.0.0.2", server.port)).close()


def test_nothing_is_answered_without_the_token_or_for_another_host_or_page(server):
    page = f"?token={server.token}"
    assert server.call(page, token=None).status_code == server.call("static/app.js").status_code == 200
    for path in ("", "?token=wrong", "?token=%E4%B8%AD", "state", "static/app.js", "favicon.ico", f"state{page}"):
        assert server.call(path, token=None).status_code == 403
    title = {"path": ["title"], "value": "taken"}
    for headers in (
        {"Host": "other.example"},
        {"Host": f"other.example:{server.port}"},
        {"Origin": "http://other.example"},
        {"Origin": f"http://127.0.0.1:{server.port + 1}"},
        {"Origin": "null"},
    ):
        assert server.call(page, token=None, headers=headers).status_code == 403
        assert server.call("edit/change_setting", "POST", headers=headers, json=title).status_code == 403
    assert "taken" not in server.study.read_text()


def test_only_what_a_run_wrote_is_served(server):
    results = run_study(server.study, server.study.parent / "results").folder
    (results / "private.txt").write_text("mine")
    report = server.call("results/report.html")
    assert report.content == (results / "report.html").read_bytes()
    assert report.headers["content-security-policy"].startswith("sandbox")
    for path in ("results/private.txt", "results/../study.toml", "results/%2e%2e/study.toml", "static/../zh.toml"):
        assert server.call(path).status_code == 404
    unnamed = {"slot": "table", "name": "results/private.txt", "year": None}
    while (reply := server.call("ask/file_view", "POST", json=unnamed).json())["status"] == "working":
        pass
    assert "no longer uses" in reply["error"]["en"]


def test_malformed_requests_get_a_refusal_and_no_traceback(server):
    for body, code in ((b"{", 400), (b"[]", 400), (b"[" * 100_000, 400)):
        assert server.call("edit/undo", "POST", data=body).status_code == code
    assert server.call("ask/nothing", "POST", json={}).status_code == 404
    assert server.call("tiles/none/0/0/0").status_code == 404
    for name, arguments in (("start_check", {"count": "many"}), ("set_role", {}), ("nothing", {})):
        assert "inside bluegreen" not in server.call(f"edit/{name}", "POST", json=arguments).json()["error"]["en"]


def test_a_port_in_use_is_refused(server, command, tmp_path):
    assert "cannot be used" in command("open", tmp_path / "new", "--port", server.port, "--no-browser", code=2).err
    assert not (tmp_path / "new").exists()


def test_long_work_shows_progress_holds_up_no_other_lane_and_can_be_cancelled():
    begun = threading.Event()

    def endless():
        with progress.step("Counting", 10**9) as advance:
            while True:
                advance()
                begun.set()

    jobs = Jobs()
    long = jobs.submit("long", Job("long", "slow", "all", "1", endless), 1)
    assert begun.wait(60) and long.progress.label == "Counting" and long.progress.done > 0
    assert jobs.submit("long", Job("long", "slow", "all", "1", endless), 1) is long
    assert jobs.submit("other", Job("other", "quick", "all", "1", lambda: 5), 1).result() == 5
    assert jobs.submit("long", Job("long", "slow", "all", "2", lambda: 6), 1).result() == 6
    with pytest.raises(Cancelled):
        long.result()
