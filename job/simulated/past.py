"""A made-up month for the demo's sources, since a concern needs a past to compare with."""

import random
from collections.abc import Sequence
from datetime import datetime, timedelta

from job.simulated.papers import Paper
from job.state import History, Reading, SourceHistory

DAYS = 30
BAD_DAYS = 4
CHARS = 3_300


def made_up(papers: Sequence[Paper], now: datetime, draw: random.Random) -> History:
    """Papers are quiet at weekends. One that now serves teasers has done so for a few days."""

    def month(paper: Paper) -> SourceHistory:
        appetite, readings = draw.uniform(8, 25), []
        for days_ago in range(DAYS, 0, -1):
            day = now - timedelta(days=days_ago)
            stories = round(appetite * draw.uniform(0.7, 1.3) * (0.4 if day.weekday() > 4 else 1))
            chars = CHARS // 8 if paper.teasers and days_ago <= BAD_DAYS else CHARS
            readings.append(Reading(int(day.timestamp()), stories, wanted=stories, texts=stories, chars=chars))
        since = now - timedelta(days=DAYS)
        return SourceHistory(checked_at=now - timedelta(days=1), status="ok", since=since, readings=tuple(readings))

    return History(sources={paper.id: month(paper) for paper in papers})
