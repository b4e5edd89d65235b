"""The client for release assets, against a stand-in for GitHub."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from job.models import ReleasesApi
from job.storage.releases import AssetMissing, Releases, ReleasesError
from tests.storage.github import DROP, GitHub, invalid
from tests.storage.releasing import MONTH, TAG, answer_once, download, never, upload, without_pauses


@pytest.fixture
def github():
    with without_pauses(), GitHub() as github:
        yield github


@pytest.mark.parametrize("redirects", [True, False])
@pytest.mark.parametrize("digests", [True, False])
def test_an_asset_comes_back(github, redirects, digests):
    github.redirects_downloads, github.gives_digests = redirects, digests
    assert download(github, upload(github)) == b"news"
    release = github.releases[TAG]
    assert (release["prerelease"], release["make_latest"]) == (True, "false")
    assert f"gh release download {TAG}" in release["body"]


def test_each_further_asset_costs_one_call_from_any_thread(github):
    with closing(Releases(ReleasesApi(github.api, github.token))) as releases:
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
    with closing(Releases(ReleasesApi(github.api, github.token))) as releases:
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
    with closing(Releases(ReleasesApi(github.api, github.token))) as releases:
        asset = releases.upload(MONTH, "a.zst", b"news", never)
        lose(github)
        with pytest.raises(AssetMissing, match=r"a\.zst"):
            releases.download(asset, never)


@pytest.mark.parametrize("token", [None, "weak"])
def test_a_hidden_repository_is_not_a_missing_asset(github, token):
    asset = upload(github)
    with (
        closing(Releases(ReleasesApi(github.api, token))) as releases,
        pytest.raises(ReleasesError, match="JOB_GIT_TOKEN") as caught,
    ):
        releases.download(asset, never)
    assert not isinstance(caught.value, AssetMissing)


def test_immutability_is_named_even_if_only_the_refusal_tells_of_it(github):
    github.intercept = lambda request: request.method == "POST" and invalid("custom", "used by an immutable release")
    with pytest.raises(ReleasesError, match="Enable release immutability"):
        upload(github)


def test_a_repository_with_no_commit_is_explained(github):
    github.intercept = lambda request: invalid("custom") if request.method == "POST" else None
    with pytest.raises(ReleasesError, match=r"422.*needs a commit.*commit a README"):
        upload(github)
