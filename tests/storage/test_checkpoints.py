from job.run import crawler
from tests.support import published_by, urls_of


def test_a_hung_checkpoint_gives_way_to_the_last_push(web, runner, remote, monkeypatch):
    monkeypatch.setattr(crawler, "CHECKPOINT_GRACE_S", 0)
    # Were a checkpoint waited for, it would land in the end, and show in the log.
    remote.before_receiving("read old new ref; if git log -1 $new | grep -q Checkpoint; then sleep 30; fi")
    site = web.add(3)
    runner.follow(site, results_remote=remote.url, checkpoint_s=0.001).run()
    assert urls_of(remote.articles()) == published_by(site)
    assert "Checkpoint" not in remote.git("log", "results")
