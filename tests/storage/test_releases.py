"""The client for release assets, against a stand-in for GitHub."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from job.storage import github as plumbing
from job.storage import releases as client
from job.storage.releases import AssetMissing, Releases, ReleasesError
from tests.storage.github import BAD_GATEWAY, DROP, NOT_FOUND, STALL, GitHub, invalid

MONTH, TAG = date(2026, 1, 31), "articles-2026-01"


def never():
    return False


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(plumbing, "PAUSE_S", 0)
    monkeypatch.setattr(client, "PAUSE_S", 0)


@pytest.fixture
def github():
    with GitHub() as github:
        yield github


def upload(github, name="a.zst", data=b"news", give_up=never):
    with Releases(github.api, github.token) as releases:
        return releases.upload(MONTH, name, data, give_up)


def download(github, asset, give_up=never):
    with Releases(github.api, github.token) as releases:
        return releases.download(asset, give_up)


def answer_once(github, method, path_part, answer):
    def intercept(request):
        if request.method != method or path_part not in request.path:
            return None
        github.intercept = lambda _: None
        return answer(request) if callable(answer) else answer

    github.intercept = intercept


@pytest.mark.parametrize("redirects", [True, False])
@pytest.mark.parametrize("digests", [True, False])
def test_an_asset_comes_back(github, redirects, digests):
    github.redirects_downloads, github.gives_digests = redirects, digests
    assert download(github, upload(github)) == b"news"
    release = github.releases[TAG]
    assert (release["prerelease"], release["make_latest"]) == (True, "false")
    assert f"gh release download {TAG}" in release["body"]


def test_each_further_asset_costs_one_call_from_any_thread(github):
    with Releases(github.api, github.token) as releases:
        assert not github.requests
        releases.upload(MONTH, "a", b"a", never)
        github.requests.clear()
        asset = asyncio.run(asyncio.to_thread(releases.upload, MONTH, "b", b"b", never))
        assert releases.download(asset, never) == b"b"
    assert [request.method for request in github.requests if "/signed/" not in request.path] == ["POST", "GET"]


def test_the_token_follows_no_redirect_and_the_signature_is_untouched(github):
    download(github, upload(github))
    signed = github.requests[-1]
    assert (signed.query, signed.headers["Authorization"]) == ("sig=a%2Fb%3D", None)


@pytest.mark.parametrize("name", ["a.zst", ".a b&c=d.zst"])
def test_a_taken_name_is_adopted_under_the_name_that_github_gave_it(github, name):
    asset = upload(github, name)
    assert upload(github, name) == asset
    assert github.assets == {asset.name: b"news"}


@pytest.mark.parametrize("digests", [True, False])
def test_a_whole_asset_is_never_replaced(github, digests):
    github.gives_digests = digests
    upload(github)
    with pytest.raises(ReleasesError, match="other bytes"):
        upload(github, data=b"olds")
    assert github.assets == {"a.zst": b"news"}


@pytest.mark.parametrize("how", ["half once", "lost reply"])
def test_an_upload_recovers(github, how):
    github.fail_uploads(how)
    assert download(github, upload(github)) == b"news"
    assert list(github.releases[TAG]["files"]) == ["a.zst"]


@pytest.mark.parametrize("how", ["refuse", "half"])
def test_a_failed_upload_leaves_nothing(github, how):
    github.fail_uploads(how)
    with pytest.raises(ReleasesError, match=r"a\.zst could not be uploaded: GitHub answered 502 Bad Gateway"):
        upload(github)
    assert not github.releases[TAG]["files"]


@pytest.mark.parametrize("digests", [True, False])
@pytest.mark.parametrize("arrived", [b"ne", b"nEws"])
def test_a_damaged_upload_is_made_again(github, digests, arrived):
    github.gives_digests = digests
    answer_once(github, "POST", "/assets", lambda request: github.usual_answer(request._replace(body=arrived)))
    upload(github)
    assert github.assets == {"a.zst": b"news"}


@pytest.mark.parametrize("answer", [invalid("already_exists"), DROP])
def test_a_release_that_appeared_meanwhile_is_used(github, answer):
    answer_once(github, "POST", "/releases", lambda request: github.usual_answer(request) and answer)
    assert upload(github).tag == TAG


def test_racing_runs_share_a_release(github):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: upload(github, name), "abcd"))
    assert sorted(github.releases[TAG]["files"]) == list("abcd")


def test_an_asset_is_found_in_a_release_that_its_tag_does_not_lead_to(github):
    asset = upload(github)
    github.releases["twin"] = github.releases.pop(TAG)
    upload(github, "b")
    assert download(github, asset) == b"news"


def test_a_full_release_is_continued_in_another(github):
    with Releases(github.api, github.token) as releases:
        releases.upload(MONTH, "first", b"news", never)
        for number in range(999):
            github.add(TAG, f"other-{number}", b"news")
        assert releases.upload(MONTH, "a", b"news", never).tag == f"{TAG}-part-2"
    github.requests.clear()
    assert download(github, upload(github, "b")) == b"news"
    assert sum(request.method == "POST" for request in github.requests) == 1
    assert upload(github, "other-998").tag == TAG


def test_immutable_releases_are_named_and_do_not_multiply(github):
    github.immutable = True
    for _ in range(2):
        with pytest.raises(ReleasesError, match="Enable release immutability"):
            upload(github)
    assert list(github.releases) == [TAG]


@pytest.mark.parametrize(
    "lose",
    [
        lambda github: github.delete("a.zst"),
        lambda github: (github.delete("a.zst"), github.releases.clear()),
        lambda github: (github.delete("a.zst"), github.add(TAG, "a.zst", b"olds")),
    ],
)
def test_a_lost_asset_is_named(github, lose):
    with Releases(github.api, github.token) as releases:
        asset = releases.upload(MONTH, "a.zst", b"news", never)
        lose(github)
        with pytest.raises(AssetMissing, match=r"a\.zst"):
            releases.download(asset, never)


@pytest.mark.parametrize("token", [None, "weak"])
def test_a_hidden_repository_is_not_a_missing_asset(github, token):
    asset = upload(github)
    with Releases(github.api, token) as releases, pytest.raises(ReleasesError, match="JOB_GIT_TOKEN") as caught:
        releases.download(asset, never)
    assert not isinstance(caught.value, AssetMissing)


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
