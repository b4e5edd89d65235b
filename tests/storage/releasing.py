"""Single calls of the client for release assets, each made as a new run would."""

from contextlib import closing, contextmanager
from datetime import date
from unittest.mock import patch

from job.models import ReleasesApi
from job.storage import github as plumbing
from job.storage import releases as client
from job.storage.releases import Releases

MONTH, TAG = date(2026, 1, 31), "articles-2026-01"


def never():
    return False


def upload(github, name="a.zst", data=b"news", give_up=never):
    with closing(Releases(ReleasesApi(github.api, github.token))) as releases:
        return releases.upload(MONTH, name, data, give_up)


def download(github, asset, give_up=never):
    with closing(Releases(ReleasesApi(github.api, github.token))) as releases:
        return releases.download(asset, give_up)


def answer_once(github, method, path_part, answer):
    def intercept(request):
        if request.method != method or path_part not in request.path:
            return None
        github.intercept = lambda _: None
        return answer(request) if callable(answer) else answer

    github.intercept = intercept


@contextmanager
def without_pauses():
    with patch.object(plumbing, "PAUSE_S", 0), patch.object(client, "PAUSE_S", 0):
        yield
