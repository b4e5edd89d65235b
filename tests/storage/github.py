"""A stand-in on loopback for GitHub's releases, with the faults that its documentation describes."""

import hashlib
import itertools
import json
import re
import threading
from collections import namedtuple
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

Request = namedtuple("Request", "method path query headers body")
NOT_FOUND = 404, {"message": "Not Found"}
BAD_GATEWAY = 502, {"message": "Bad Gateway"}
STALL, DROP = "stall", "drop"


def invalid(code, message=None):
    return 422, {"message": "Validation Failed", "errors": [{"code": code, "message": message}]}


class GitHub:
    """A private repository. An answer is (status, content), (status, content, headers), STALL or DROP."""

    token = "stand-in-token"

    def __init__(self):
        self.releases = {}  # By tag. Each holds its assets by name, under "files".
        self.downloads = []
        self.requests = []
        self.private = True
        self.immutable = False
        self.gives_digests = True
        self.redirects_downloads = True
        self.most_assets = 1000
        self.intercept = lambda request: None  # May give an answer in place of the usual one.
        self._fault = None
        self._files = {}  # By id.
        self._ids = itertools.count(1)
        self._lock = threading.RLock()
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.github = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.api = f"{self.origin}/repos/owner/news"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def assets(self):
        with self._lock:
            return {file["name"]: file["data"] for file in self._files.values() if file["state"] == "uploaded"}

    def delete(self, name):
        with self._lock:
            (file,) = [file for file in self._files.values() if file["name"] == name]
            self._remove(file)

    def fail_uploads(self, how):
        assert how in (None, "refuse", "half", "half once", "lost reply", "stall")
        self._fault = how

    def add(self, tag, name, data, state="uploaded"):
        digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
        file = {"id": next(self._ids), "tag": tag, "name": name, "state": state, "data": data, "digest": digest}
        self._files[file["id"]] = self.releases[tag]["files"][name] = file
        return file

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            return self.intercept(request) or self.usual_answer(request)

    def usual_answer(self, request):
        if request.path.startswith("/signed/"):
            return self._serve(int(request.path.removeprefix("/signed/")))
        if request.headers["Authorization"] != f"Bearer {self.token}" and (self.private or request.method != "GET"):
            return NOT_FOUND
        by_id = {str(release["id"]): release for release in self.releases.values()}
        match request.method, *re.sub("^/(repos/owner/news|repositories/1)/", "", request.path).split("/"):
            case "GET", "releases":
                return self._page(request, self.releases.values(), self._show_release)
            case "POST", "releases":
                return self._create(json.loads(request.body))
            case "GET", "releases", "tags", tag if tag in self.releases and not self.releases[tag].get("draft"):
                return 200, self._show_release(self.releases[tag])
            case "GET", "releases", "assets", number if int(number) in self._files:
                if request.headers["Accept"] != "application/octet-stream":
                    return 200, self._show_asset(self._files[int(number)])
                if self.redirects_downloads:
                    return 302, b"", {"Location": f"{self.origin}/signed/{number}?sig=a%2Fb%3D"}
                return self._serve(int(number))
            case "DELETE", "releases", "assets", number if int(number) in self._files:
                self._remove(self._files[int(number)])
                return 204, b""
            case "GET", "releases", number, "assets" if number in by_id:
                return self._page(request, by_id[number]["files"].values(), self._show_asset)
            case "POST", "releases", number, "assets" if number in by_id:
                return self._upload(by_id[number], dict(parse_qsl(request.query))["name"], request.body)
        return NOT_FOUND

    def _create(self, fields):
        if fields["tag_name"] in self.releases:
            return invalid("already_exists")
        release = fields | {"id": next(self._ids), "immutable": self.immutable, "files": {}}
        self.releases[fields["tag_name"]] = release
        return 201, self._show_release(release)

    def _upload(self, release, name, data):
        name = re.sub(r"[^A-Za-z0-9_+@-]+", ".", name).strip(".")
        fault, tag = self._fault, release["tag_name"]
        if fault in ("refuse", "stall"):
            return STALL if fault == "stall" else BAD_GATEWAY
        if release["immutable"]:
            return 422, {"message": "Cannot upload assets to an immutable release."}
        if name in release["files"]:
            return invalid("already_exists")
        if len(release["files"]) >= self.most_assets:
            return invalid("custom", f"file_count limited to {self.most_assets} assets per release")
        if fault in ("half", "half once"):
            self.add(tag, name, b"", "starter")
            self._fault = "half" if fault == "half" else None
            return BAD_GATEWAY
        file = self.add(tag, name, data)
        return DROP if fault == "lost reply" else (201, self._show_asset(file))

    def _serve(self, number):
        if number not in self._files:
            return NOT_FOUND
        self.downloads.append(self._files[number]["name"])
        return 200, self._files[number]["data"]

    def _remove(self, file):
        del self._files[file["id"]], self.releases[file["tag"]]["files"][file["name"]]

    def _page(self, request, items, show):
        query = dict(parse_qsl(request.query))
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        path = request.path.replace("/repos/owner/news", "/repositories/1")
        link = {"Link": f'<{self.origin}{path}?per_page={size}&page={page + 1}>; rel="next"'}
        shown = [show(item) for item in itertools.islice(items, (page - 1) * size, page * size)]
        return 200, shown, link if page * size < len(items) else {}

    def _show_asset(self, file):
        digest = file["digest"] if self.gives_digests and file["state"] == "uploaded" else None
        return {key: file[key] for key in ("id", "name", "state")} | {"size": len(file["data"]), "digest": digest}

    def _show_release(self, release):
        return {key: value for key, value in release.items() if key != "files"} | {
            "upload_url": f"{self.api}/releases/{release['id']}/assets{{?name,label}}",
            "assets": [self._show_asset(file) for file in release["files"].values()],
        }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Tests kill their clients.
            super().handle()

    def do_GET(self):
        github, target = self.server.github, urlsplit(self.path)
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        request = Request(self.command, target.path, target.query, self.headers, body)
        answer = github.answer(request) if len(body) == length else DROP
        if answer == STALL:
            github._closing.wait()
        if answer in (STALL, DROP):
            self.close_connection = True
            return
        status, content, headers = (*answer, {})[:3]
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response_only(status)
        for name, value in ({"Date": self.date_time_string(), "Content-Length": len(data)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass
