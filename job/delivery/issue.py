"""A digest as an issue in the results' repository. GitHub mails it to whoever is assigned."""

import os
from contextlib import closing

from job.errors import ConfigError, DeliveryError, Notice, Warn
from job.models import ReleasesApi
from job.report.digest import Form
from job.storage.github import Api, GitHubError, Json

LONGEST_WAIT_S = 10
_OFF = "Issues are turned off in the repository, as they are in a new fork. Turn them on under Settings, Features."
_UNASSIGNED = Notice(
    "The digest's issue could not be assigned to anyone",
    "GitHub mails it only to those who watch the repository. In an organisation it goes to whoever started the run or "
    "last changed its schedule, who must have write access.",
)


class Issue:
    name = "an issue"
    form: Form = "markdown"
    most_chars = 65_000  # GitHub takes 65,536.

    def __init__(self, repository: ReleasesApi | None, digest_name: str, warn: Warn) -> None:
        if not repository or not repository.token:
            hint = "Set JOB_RESULTS_REMOTE and JOB_GIT_TOKEN. If that is not on github.com, set JOB_RELEASES_API too."
            raise ConfigError("JOB_DIGEST_TO=issue needs a repository and a token", hint=hint)
        self._github, self._warn = Api(repository.url, repository.token, permission="issues: write"), warn
        self._github.longest_wait_s = LONGEST_WAIT_S
        self._mark = f"<!-- newspool digest: {digest_name} -->"

    def deliver(self, title: str, body: str) -> None:
        # A link to an issue elsewhere would show up in that issue. GitHub has this other name to prevent it.
        body = body.replace("](https://github.com/", "](https://redirect.github.com/")
        try:
            with closing(self._github):
                self._github.run(self._replace_last(title, f"{body}\n{self._mark}"), give_up=lambda: False)
        except GitHubError as error:
            raise DeliveryError(_OFF if error.status == 410 else f"{error}.") from None

    async def _replace_last(self, title: str, body: str) -> None:
        repository = (await self._github.request("GET", self._github.api)).json()
        if not repository["has_issues"]:
            raise DeliveryError(_OFF)
        ours = [issue for issue in await self._github.get_all("issues") if (issue["body"] or "").endswith(self._mark)]
        earlier = [issue for issue in ours if issue["body"] != body]
        if earlier == ours:  # Otherwise the last try went through, though its answer was lost.
            owner = repository["owner"]
            reader = owner["login"] if owner["type"] == "User" else os.environ.get("GITHUB_ACTOR")
            if not (await self._open({"title": title, "body": body}, reader))["assignees"]:  # GitHub may drop one.
                self._warn(_UNASSIGNED)
        try:
            for issue in earlier:
                await self._github.request("PATCH", f"{self._github.api}/issues/{issue['number']}", {"state": "closed"})
        except GitHubError as error:
            self._warn(Notice("The previous digest's issue is still open", f"{error}."))

    async def _open(self, fields: Json, reader: str | None) -> Json:
        assignees = [reader] if reader else []
        try:
            reply = await self._github.request("POST", f"{self._github.api}/issues", fields | {"assignees": assignees})
        except GitHubError as error:
            if error.status != 422 or not reader:
                raise
            return await self._open(fields, None)  # A bot or a former member cannot be assigned.
        return dict(reply.json())
