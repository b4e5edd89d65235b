"""Issues for the stand-in for GitHub."""

import json

from tests.storage.github import DROP, invalid


class Issues:
    def __init__(self, github):
        self.all, self.owner = [], {"login": "owner", "type": "User"}
        self.are_on = self.may_write = self.answers = True
        self.assignable, self.refuses_others = {"owner", "member"}, False
        self._token, github.intercept = github.token, self._answer

    def _answer(self, request):
        if request.headers["Authorization"] != f"Bearer {self._token}":
            return None
        match request.method, *request.path.split("/")[4:]:
            case ("GET",):
                return 200, {"has_issues": self.are_on, "owner": self.owner}
            case "GET", "issues":
                return 200, [issue for issue in self.all if issue["state"] == "open"]
            case _, "issues", *_ if not self.may_write:
                return 403, {"message": "Resource not accessible by integration"}
            case "POST", "issues":
                return self._open(json.loads(request.body))
            case "PATCH", "issues", number:
                self.all[int(number) - 1] |= json.loads(request.body)
                return 200, self.all[int(number) - 1]
        return None

    def _open(self, fields):
        assignees = [{"login": name} for name in fields["assignees"] if name in self.assignable]
        if len(fields["body"]) > 65_536 or (self.refuses_others and len(assignees) < len(fields["assignees"])):
            return invalid("invalid")
        self.all.append(fields | {"number": len(self.all) + 1, "state": "open", "assignees": assignees})
        return (201, self.all[-1]) if self.answers else DROP
