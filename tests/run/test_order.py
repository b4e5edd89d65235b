from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta

from job.run.order import by_urgency, in_shard, spread
from job.state import SourceState
from tests import support

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)


def source(address):
    return support.source(f"https://{address}", id=address)


def test_shards_cover_the_list_and_never_split_a_site():
    sources = [source(f"{host}.paper{n}.co.uk/") for n in range(30) for host in ("www", "feeds")]
    shards = [in_shard(sources, f"{index}/3") for index in (1, 2, 3)]
    assert sorted(each.id for shard in shards for each in shard) == sorted(each.id for each in sources)
    assert all(shard and len({each.id.partition(".")[2] for each in shard}) == len(shard) / 2 for shard in shards)


def test_missed_sources_go_first_and_then_slow_hosts():
    quick, slow, missed = sources = list(map(source, ("quick.example/", "slow.example/", "missed.example/")))
    states = defaultdict(SourceState, {missed.id: SourceState(missed_since=NOW - timedelta(hours=3))})
    assert by_urgency(sources, states, lambda host: 9 if "slow" in host else 1, NOW) == [missed, slow, quick]


def test_the_sections_of_one_paper_do_not_take_every_worker():
    sections, other = [source(f"paper.example/{n}") for n in range(5)], source("other.example/")
    assert list(spread([*sections, other], Counter())) == [*sections[:2], other, *sections[2:]]
