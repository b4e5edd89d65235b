"""Which stored articles `export`, `prune` and `refetch` are asked for."""

from dataclasses import dataclass
from datetime import date, datetime

from job.models import Article


@dataclass(frozen=True, kw_only=True)
class Filter:
    since: datetime | None = None
    until: datetime | None = None
    sources: frozenset[str] = frozenset()
    match: str | None = None
    without_text: bool = False

    def may_match(self, day: date) -> bool:
        """Whether to open the files of this day. A run that began before midnight goes on fetching after it."""
        too_early = self.since is not None and (self.since.date() - day).days > 1
        return not too_early and (self.until is None or day <= self.until.date())

    def matches(self, article: Article) -> bool:
        texts = (article.title, article.summary, article.text)
        return (
            (self.since is None or article.fetched_at >= self.since)
            and (self.until is None or article.fetched_at <= self.until)
            and (not self.sources or article.source in self.sources)
            and not (self.without_text and article.text)
            and (self.match is None or any(self.match.casefold() in text.casefold() for text in texts if text))
        )
