"""One branch of one remote, through the system's git in a directory of our own. It never prompts and never hangs.

A fetch is shallow and brings only the blobs that are asked for, so the archive's size costs a pass nothing.
"""

import hashlib
import os
import re
import secrets
import signal
import subprocess
import tempfile
import time
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

from job.errors import FatalError
from job.models import Remote
from job.text import one_line

LEAST_VERSION = (2, 31)  # The first that takes settings, and so the token, from its environment.
TRIES = 3
PAUSE_S = 0.2
LONGEST_SILENCE_S = 20
LONGEST_PUSH_SILENCE_S = 120  # The remote says next to nothing while it unpacks and scans a push.
SLOWEST_BYTES_PER_S = 50_000
COMMITTER = "github-actions[bot] <41898282+github-actions[bot]@users.noreply.github.com>"
# These would point git at the user's checkout, or make it print the token.
_WITHHELD = re.compile(
    r"JOB_|SSH_ASKPASS|GIT_(TRACE|CURL_VERBOSE|DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|.*OBJECT_DIR|NAMESPACE|DEFAULT_HASH)",
    re.IGNORECASE,
)

Content = bytes | Callable[[], bytes] | None


class GitError(Exception):
    """Git's own reason."""


class GitStalled(GitError):
    """Git ran out of time. This is not retried, since another try would wait just as long."""


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def with_retries(action: Callable[[], object]) -> None:
    for tried in range(1, TRIES + 1):
        try:
            action()
            return
        except GitError as error:
            if isinstance(error, GitStalled) or tried == TRIES:
                raise
            time.sleep(PAUSE_S * tried)


class Git:
    def __init__(self, directory: Path, remote: Remote, timeout_s: float) -> None:
        self.url, self.branch = remote.url, remote.branch
        self.tip: str | None = None
        self.files: dict[str, str] = {}
        """The blob id of each path at the tip."""
        self._timeout_s, self._environment = timeout_s, _environment(directory, remote.url, remote.token)
        self._draft_bytes = 0
        self._stop_conditions: list[Callable[[], bool]] = []
        version = re.search(r"(\d+)\.(\d+)", self._text("--version"))
        if version and (int(version[1]), int(version[2])) < LEAST_VERSION:
            detail = f"This is git {version[0]}, and newspool needs {LEAST_VERSION[0]}.{LEAST_VERSION[1]} or later."
            raise FatalError("Git is too old", detail, hint="Upgrade git.")
        self._run("init", "--bare", "--template=", "--object-format=sha1")

    @contextmanager
    def abandoned_if(self, condition: Callable[[], bool]) -> Iterator[None]:
        """Within this block, a command is ended with `GitStalled` as soon as the condition holds."""
        self._stop_conditions.append(condition)
        try:
            yield
        finally:
            self._stop_conditions.pop()

    def within(self, seconds: float) -> AbstractContextManager[None]:
        until = time.monotonic() + seconds
        return self.abandoned_if(lambda: time.monotonic() > until)

    def abandoned(self) -> bool:
        return any(condition() for condition in self._stop_conditions)

    def fetch(self) -> None:
        """Learn the tip and the names of its files, but download none of them."""
        try:
            self._run("fetch", "--depth=1", "--filter=blob:none", "origin", f"+refs/heads/{self.branch}:refs/tip")
        except GitError as error:
            if "couldn't find remote ref" not in str(error):  # Any other error does not prove the branch absent.
                raise
            self.tip, self.files = None, {}
        else:
            self._look_at(self._text("rev-parse", "refs/tip"))

    def has_landed(self, commit: str) -> bool:
        """After a push has failed: git may report an error though the remote took it. It also learns of a new tip."""
        with suppress(GitError):
            self.fetch()
        return self.tip == commit

    def paths(self, *under: str) -> list[str]:
        folders = tuple(folder.removesuffix("/") + "/" for folder in under)
        return [path for path in self.files if path.startswith(folders)]

    def stamp(self, path: str) -> str:
        return self.files[path][:12]

    def read_all(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The files at the tip, downloaded in one request and then read one at a time."""
        ids = {path: self.files[path] for path in paths}
        if not ids:
            return
        wanted = "".join(f"{blob}\n" for blob in ids.values()).encode()
        # To write FETCH_HEAD, git would unpack and hash every file a second time.
        fetch = "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--no-write-fetch-head", "--stdin", "origin"
        with_retries(lambda: self._run(*fetch, feed=[wanted]))
        with self._output("cat-file", "--batch", feed=[wanted]) as output:
            for path in ids:
                header = output.readline().split()
                if header[1:2] != [b"blob"]:
                    raise GitError(f"the remote did not send {path}")
                yield path, output.read(int(header[2]) + 1)[:-1]

    def exists(self, path: str) -> bool:
        return path in self.files

    def read(self, path: str) -> bytes:
        """One file at the tip, or nothing if it is not there."""
        return b"".join(data for _, data in self.read_all({path} & self.files.keys()))

    def lines(self, commit: str, path: str) -> list[bytes]:
        """The lines of a file that this commit of ours has changed."""
        return self._run("cat-file", "blob", f"{commit}:{path}").splitlines()

    def files_of(self, commit: str, *paths: str) -> dict[str, str]:
        """The blob id of each of these paths, or of all."""
        rows = (row.partition(b"\t") for row in self._run("ls-tree", "-r", "-z", commit, *paths).split(b"\0")[:-1])
        files = {os.fsdecode(path): about.split()[2].decode() for about, _, path in rows if about.startswith(b"100")}
        return {path: blob for path, blob in files.items() if ".." not in path.split("/")}

    def on_any_branch(self, path: str) -> set[str]:
        """The blob ids that this path has now at the tips of the remote's branches."""
        self._run("fetch", "--depth=1", "--filter=blob:none", "--prune", "origin", "+refs/heads/*:refs/all/*")
        tips = set(self._text("rev-parse", "--glob=refs/all").split())
        return {blob for tip in tips for blob in self.files_of(tip, path).values()}

    def commit(self, changes: Mapping[str, Content], message: str, *, parentless: bool = False) -> str:
        """Commit changes to the tip. None deletes a file; a function supplies content late, to save memory."""

        def script() -> Iterator[bytes]:
            yield f"reset refs/draft\ncommit refs/draft\ncommitter {COMMITTER} {int(time.time())} +0000\n".encode()
            yield _data(message.encode())
            if parentless:
                tree = self._text("rev-parse", f"{self.tip}:")
                yield f'M 040000 {tree} ""\n'.encode()
            elif self.tip:
                yield f"from {self.tip}\n".encode()
            for path, content in changes.items():
                if content is None:
                    yield b"D %b\n" % os.fsencode(path)
                else:
                    yield b"M 644 inline %b\n" % os.fsencode(path)
                    yield (data := _data(content() if callable(content) else content))
                    self._draft_bytes += len(data)

        self._draft_bytes = 0
        # Its deltas would be against whichever file came before, and the remote would keep them when it repacks.
        self._run("fast-import", "--depth=0", "--quiet", "--force", feed=script())
        return self._text("rev-parse", "refs/draft")

    def push(self, commit: str, *, replace_tip: bool = False) -> None:
        # A thin pack has each state file as a delta against its last version, and the remote keeps it so.
        how = f"--force-with-lease=refs/heads/{self.branch}:{self.tip}" if replace_tip else "--thin"
        self._send(how, f"{commit}:refs/heads/{self.branch}")
        self._look_at(commit)

    def offer(self, commit: str) -> None:
        """Push a commit only to hear why it is refused. If it is not, its spare branch is deleted at once."""
        spare = f"refs/heads/{self.branch}-probe-{secrets.token_hex(4)}"
        self._send("--thin", f"{commit}:{spare}")
        self._send("--delete", spare)

    def _send(self, how: str, refspec: str) -> None:
        push = "-c", f"http.lowSpeedTime={LONGEST_PUSH_SILENCE_S}", "push", "--no-verify", how, "origin", refspec
        self._run(*push, extra_s=self._draft_bytes / SLOWEST_BYTES_PER_S)

    def _look_at(self, commit: str) -> None:
        self.tip, self.files = commit, self.files_of(commit)

    def _text(self, *arguments: str) -> str:
        return self._run(*arguments).decode(errors="replace").strip()

    def _run(self, *arguments: str, feed: Iterable[bytes] = (), extra_s: float = 0) -> bytes:
        with self._output(*arguments, feed=feed, extra_s=extra_s) as output:
            return output.read()

    @contextmanager
    def _output(self, *arguments: str, feed: Iterable[bytes], extra_s: float = 0) -> Iterator[IO[bytes]]:
        """Run git with temporary files for input and output. Pipes could block, or fill the memory."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            given.writelines(feed)
            given.seek(0)
            try:
                # In a new session, git has no terminal to prompt on, and one signal ends its subprocesses too.
                process = subprocess.Popen(
                    ["git", *arguments],
                    env=self._environment,
                    stdin=given,
                    stdout=output,
                    stderr=errors,
                    start_new_session=True,
                )
            except FileNotFoundError:
                raise GitError("git is not installed") from None
            with self.within(self._timeout_s + extra_s):
                self._wait(process)
            if process.returncode:
                errors.seek(0)
                reason = _reason(errors.read().decode(errors="replace"))
                raise GitStalled(reason) if "too slow" in reason else GitError(reason)
            output.seek(0)
            yield output

    def _wait(self, process: subprocess.Popen[bytes]) -> None:
        try:
            while process.poll() is None:
                if self.abandoned():
                    raise GitStalled("no answer from the remote in time")
                time.sleep(0.002)
        finally:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)  # Unlike SIGKILL, this lets git remove its locks.
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.2)
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()


@contextmanager
def open_git(remote: Remote, timeout_s: float) -> Iterator[Git]:
    with tempfile.TemporaryDirectory(prefix="newspool-git-", ignore_cleanup_errors=True) as directory:
        yield Git(Path(directory), remote, timeout_s)


def _environment(directory: Path, url: str, token: str | None) -> dict[str, str]:
    settings = {
        "remote.origin.url": url,
        "remote.origin.promisor": "true",
        "remote.origin.partialCloneFilter": "blob:none",
        "remote.origin.tagOpt": "--no-tags",
        "maintenance.auto": "false",
        "fastimport.unpackLimit": "0",
        "push.gpgSign": "false",
        "credential.interactive": "false",
        "http.lowSpeedLimit": "1",
        "http.lowSpeedTime": str(LONGEST_SILENCE_S),
    }
    if token and url.startswith(("https://", "http://")):
        login = b64encode(f"x-access-token:{token}".encode()).decode()
        # Git would carry the header along a redirect, to whichever host that names.
        settings |= {f"http.{url}.extraHeader": f"Authorization: Basic {login}", "http.followRedirects": "false"}
    environment = {name: value for name, value in os.environ.items() if not _WITHHELD.match(name)}
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(settings.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment | {
        "GIT_CONFIG_COUNT": str(first + len(settings)),
        "GIT_DIR": str(directory),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "LC_ALL": "C",
    }


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def _reason(stderr: str) -> str:
    lines = (line for line in stderr.splitlines() if not line.startswith(("hint:", "To ", "error: failed to push")))
    said = one_line(" ".join(line.removeprefix("remote:") for line in lines))
    return said or "git failed and gave no reason, as it does when TMPDIR is full"
