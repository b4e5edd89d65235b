"""Git against servers on loopback."""

import asyncio
import os
import shutil
import socket
import subprocess
from base64 import b64encode
from pathlib import Path

import pytest
from aiohttp.web import Response

from job.deadline import Deadline
from job.errors import FatalError
from job.models import Remote
from job.simulated.web import reply
from job.storage.git import GitError, GitStalled, open_git, with_retries
from job.storage.results import open_results
from tests.storage.stock import NOW, contents, keep, names, pushing
from tests.support import git, published_by, urls_of

TOKEN = "ghs_MadeUpForThisTest0123456789"


def login(token):
    return b64encode(f"x-access-token:{token}".encode()).decode()


@pytest.fixture
def http_url(web, remote):
    """`remote` behind a real `git http-backend` that demands the token."""

    async def backend(request):
        if request.headers.get("Authorization") != f"Basic {login(TOKEN)}":
            return Response(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(remote.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "newspool",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query_string,
            "CONTENT_TYPE": request.content_type,
        }
        options = {"input": await request.read(), "env": environment, "capture_output": True}
        done = await asyncio.to_thread(subprocess.run, ["git", "http-backend"], **options)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        return Response(body=body, headers=dict(line.split(": ", 1) for line in head.decode().splitlines()))

    site = web.add()
    site.overrides = dict.fromkeys(("/info/refs", "/git-upload-pack", "/git-receive-pack"), backend)
    return site.url("")


@pytest.mark.parametrize("token", [TOKEN, "ghs_AnotherThatIsWrong987654321"], ids=["right", "wrong"])
def test_the_token_reaches_the_remote_and_nothing_else(web, runner, remote, http_url, tmp_path, token):
    # A `git` in front of the real one logs its arguments, and copies its directory, which is gone afterwards.
    spy = tmp_path / "bin" / "git"
    spy.parent.mkdir()
    spy.write_text(
        f'#!/bin/sh\necho "$@" >> "{tmp_path}/arguments"\n"{shutil.which("git")}" "$@"\nstatus=$?\n'
        f'cp -Rf "$GIT_DIR" "{tmp_path}"\nexit $status\n'
    )
    spy.chmod(0o755)
    tracing = {"GIT_TRACE_CURL": str(tmp_path / "trace"), "GIT_TRACE_REDACT": "0"}
    site = web.add(2)
    runner.follow(site, results_remote=http_url, git_token=token, full_text=False)

    code, output = runner.command(env={"PATH": f"{spy.parent}:{os.environ['PATH']}"} | tracing)

    if token == TOKEN:
        assert (code, urls_of(remote.articles())) == (0, published_by(site))
    else:
        assert (code, remote.git("for-each-ref")) == (1, "")
        assert "JOB_GIT_TOKEN" in runner.summary()
    files = contents(tmp_path)
    assert b"fetch" in files["arguments"]
    assert any(Path(name).match("newspool-git-*/config") for name in files)
    everything = b"".join((output.encode(), remote.git("log", "--all", "-p").encode(), *files.values()))
    assert [secret for secret in (token, login(token)) if secret.encode() in everything] == []


def test_the_token_does_not_follow_a_redirect(web):
    first, second = web.add(), web.add()
    first.overrides["/info/refs"] = reply(301, headers={"Location": second.url("/info/refs?service=git-upload-pack")})
    with open_git(Remote(first.url(""), token=TOKEN), timeout_s=60) as remote, pytest.raises(GitError, match="301"):
        remote.fetch()
    assert {hit.origin for hit in web.hits} == {first.url("")}


@pytest.mark.parametrize("scheme", ["http", "git"])
def test_a_remote_that_accepts_and_never_answers_is_given_up_and_hung_up_on(tmp_path, scheme):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        callers = []

        class OverOnceConnected(Deadline):
            @property
            def saving_over(self):
                try:
                    callers.append(server.accept()[0])
                except BlockingIOError:
                    return False
                return True

        remote = Remote(f"{scheme}://127.0.0.1:{server.getsockname()[1]}/results.git")
        opening = open_results(tmp_path, remote, "run", NOW, OverOnceConnected())
        with pytest.raises(FatalError, match=r"could not be read.*no answer"), opening:
            pass
    with callers.pop() as caller:
        caller.settimeout(10)  # It raises if a helper of git's is left holding the line.
        while caller.recv(4096):
            pass
    assert not callers


@pytest.mark.parametrize(("error", "tries"), [(GitError, 3), (GitStalled, 1)])
def test_a_failure_is_tried_again_but_a_stall_is_not(error, tries):
    calls = []

    def fail():
        calls.append(error)
        raise error

    with pytest.raises(error):
        with_retries(fail)
    assert len(calls) == tries


def test_the_users_checkout_is_left_alone(remote, tmp_path, monkeypatch):
    checkout = tmp_path / "checkout"
    git("init", checkout)
    before = contents(checkout)
    with monkeypatch.context() as patch:
        patch.chdir(checkout)
        patch.setenv("GIT_DIR", str(checkout / ".git"))
        patch.setenv("GIT_OBJECT_DIRECTORY", str(checkout / ".git/objects"))
        with pushing(tmp_path / "data", remote) as results:
            keep(results, "a")
    assert (contents(checkout), names(remote.articles())) == (before, ["a"])


def test_a_large_push_may_be_slow_and_silent(remote, http_url, monkeypatch):
    monkeypatch.setattr("job.storage.git.LONGEST_SILENCE_S", 1)
    remote.before_receiving("sleep 4")
    with open_git(Remote(http_url, token=TOKEN), timeout_s=60) as ours:
        commit = ours.commit({"large": b"news" * 1_000_000}, "A large run")
        monkeypatch.setattr(ours, "_timeout_s", 2)
        ours.push(commit)
    assert remote.files() == ["large"]


def test_a_large_push_that_stalls_still_ends(monkeypatch):
    monkeypatch.setattr("job.storage.git.LONGEST_PUSH_SILENCE_S", 1)
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        open_git(Remote(f"http://127.0.0.1:{server.getsockname()[1]}/results.git"), timeout_s=60) as ours,
        pytest.raises(GitStalled, match="too slow"),
    ):
        ours.push(ours.commit({"large": b"news" * 1_000_000}, "A large run"))
