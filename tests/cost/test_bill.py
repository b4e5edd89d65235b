import pytest

from job.config.settings import Settings
from job.cost import bill
from job.report.overview import chart, trends
from tests.report.made_up import past, run


@pytest.mark.parametrize(("seconds", "minutes"), [(0, 1), (60, 1), (60.1, 2), (510, 9)])
def test_minutes_are_rounded_up(seconds, minutes):
    assert bill.billed_minutes(seconds) == minutes


def test_small_amounts_keep_their_tenths_of_a_cent():
    assert list(map(bill.dollars, (0, 0.006, 0.03, 11.34, 1200))) == ["$0.00", "$0.006", "$0.03", "$11.34", "$1,200.00"]


def test_a_catch_up_pass_does_not_set_the_projection():
    ahead = bill.outlook(run(wall_s=500, catching_up=True, earlier=[past(9, 9, typical=False), past(6), past(3)]))
    assert (ahead.minutes, ahead.usd, ahead.settled) == (840, pytest.approx(5.04), True)


def test_a_first_pass_only_stands_in():
    ahead = bill.outlook(run(wall_s=500, catching_up=True))
    assert (ahead.usd, ahead.settled) == (pytest.approx(11.34), False)


def test_the_projection_counts_every_shard():
    assert (
        bill.outlook(run(wall_s=50, settings=Settings(shard="1/2"), earlier=[past(3, 2, shard="2/2")])).minutes == 630
    )


def test_a_public_repository_pays_nothing():
    public = run(public=True)
    assert (bill.cost_usd(public), bill.outlook(public).usd) == (0, 0)


def test_this_month_begins_on_the_first():
    assert "at least $0.048, for 8 minutes in 2 runs" in list(trends(run(earlier=[past(240), past(200)])))[-1]


def test_the_archives_growth_is_carried_forward():
    assert bill.days_until_archive_is_large(run(archive_bytes=10**6)) == pytest.approx(999 / 7)


def test_a_chart_starts_at_zero():
    assert (chart([0, 4, 7]), chart([99, 100]), chart([0, 0])) == ("▁▅█", "██", "▁▁")
