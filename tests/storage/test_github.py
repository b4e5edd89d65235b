"""Requests to GitHub's API: faults, rate limits, stalls, proxies, and who gets the token."""

import logging

import pytest

from job.storage import github as plumbing
from job.storage.releases import ReleasesError
from tests.storage.github import BAD_GATEWAY, DROP, NOT_FOUND, STALL, GitHub
from tests.storage.releasing import answer_once, download, upload, without_pauses


@pytest.fixture
def github():
    with without_pauses(), GitHub() as github:
        yield github


@pytest.mark.parametrize("path_part", ["/tags/", "/assets/", "/signed/"])
@pytest.mark.parametrize("answer", [BAD_GATEWAY, NOT_FOUND, DROP, (429, {}, {"Retry-After": "0"})])
def test_a_download_outlasts_one_fault(github, path_part, answer):
    asset = upload(github)
    answer_once(github, "GET", path_part, answer)
    assert download(github, asset) == b"news"


RESET = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "599", "Date": "Thu, 01 Jan 1970 00:00:00 GMT"}


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        ((429, {}, {"Retry-After": "30"}), "30 s"),
        ((403, {}, RESET), "10 min"),
        ((403, {"message": "You have exceeded a secondary rate limit."}), "1 min"),
    ],
)
def test_a_long_rate_limit_fails_an_upload_and_holds_a_download(github, caplog, answer, wait):
    caplog.set_level(logging.WARNING, "job")
    asset = upload(github)
    github.intercept = lambda _: answer
    with pytest.raises(ReleasesError, match=f"a wait of {wait}"):
        upload(github)
    with pytest.raises(ReleasesError, match="stopped"):
        download(github, asset, give_up=lambda: f"Waiting {wait}" in caplog.text)


def test_a_stall_ends_on_request_or_by_itself(github, monkeypatch):
    github.intercept = lambda _: STALL
    with pytest.raises(ReleasesError, match="was stopped"):
        upload(github, give_up=lambda: bool(github.requests))
    monkeypatch.setattr(plumbing, "LONGEST_SILENCE_S", 0.05)
    with pytest.raises(ReleasesError, match="stopped answering"):
        upload(github)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((301, {}, {"Location": "/repositories/1/releases"}), "has moved"),
        ((200, b"<html>"), "does not answer as GitHub"),
        ((401, {"message": f"Bad\ncredentials {GitHub.token}"}), r"401 Bad credentials \*\*\*"),
    ],
)
def test_a_refusal_is_explained_after_one_request(github, answer, message):
    github.intercept = lambda _: answer
    with pytest.raises(ReleasesError, match=message):
        upload(github)
    assert len(github.requests) == 1


def test_a_link_to_another_server_is_not_followed(github):
    asset = upload(github)
    with GitHub() as other:
        link = {"Link": f'<{other.api}/releases>; rel="next"'}
        github.intercept = lambda request: NOT_FOUND if "/tags/" in request.path else (200, [], link)
        with pytest.raises(ReleasesError, match="another server"):
            download(github, asset)
    assert not other.requests


def test_the_host_for_uploads_may_get_the_token():
    api = "https://api.git.example/repos/owner/news"
    assert plumbing.may_get_token("https://uploads.git.example/x", api)
    assert not plumbing.may_get_token("http://uploads.git.example/x", api)
    assert not plumbing.may_get_token("https://uploads.git.example.other.example/x", api)


def test_the_usual_proxy_variables_count(github, monkeypatch):
    with GitHub() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "nothing.example")
        proxy.intercept = github.answer
        upload(github)
    assert proxy.requests == github.requests != []
