import pytest

from job.errors import FatalError
from job.models import Remote
from job.storage.git import GitStalled, open_git
from job.storage.shared_file import SharedFile


@pytest.mark.parametrize("lands", [True, False])
def test_a_stalled_push_counts_only_if_it_landed(remote, monkeypatch, lands):
    with open_git(Remote(remote.url), timeout_s=60) as git:

        def stall(commit):
            if lands:
                git._run("push", "origin", f"{commit}:refs/heads/results")
            raise GitStalled("no answer")

        monkeypatch.setattr(git, "push", stall)
        if lands:
            assert SharedFile(git, "ledger.json").write(b"{}")
        else:
            with pytest.raises(FatalError, match="could not be pushed"):
                SharedFile(git, "ledger.json").write(b"{}")
