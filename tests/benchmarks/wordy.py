"""Papers with a large made-up vocabulary. The demo's few phrases would compress far better than real news does."""

import random
from dataclasses import dataclass
from datetime import timedelta
from email.utils import format_datetime
from functools import cached_property
from itertools import accumulate

from job import clock
from job.simulated.papers import Story
from job.simulated.web import reply

WINDOW = 50
_LETTERS = "eeeeeetttttaaaaooooiiiinnnnssshhhrrrddllcumwfgypbvk"
_draw = random.Random(0)
_WORDS = sorted(("".join(_draw.choices(_LETTERS, k=_draw.randint(2, 9))) for _ in range(20_000)), key=len)
_WORDS[50:] = _draw.sample(_WORDS[50:], len(_WORDS) - 50)  # As in English, the commonest words are short.
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def words(draw, count):
    return " ".join(draw.choices(_WORDS, cum_weights=_ZIPF, k=count)).capitalize()


@dataclass(frozen=True)
class WordyStory(Story):
    @cached_property
    def paragraphs(self):
        draw = random.Random(self.path)
        return [f"{words(draw, 15)} {self.title.lower()}.", *(f"{words(draw, 25)}." for _ in range(15))]


class WordyPaper:
    """Every tenth has a news sitemap. The others have a feed with summaries, and every fourth its whole text too."""

    def __init__(self, web, draw):
        site = web.add(window=WINDOW)
        self._site, self._draw, number = site, draw, site.paper.number
        self._is_whole = number % 4 == 0
        self.source = {"id": site.paper.id, "url": site.url("/news-sitemap.xml" if number % 10 == 9 else "/feed.xml")}
        rules = "".join(f"Disallow: /{words(draw, 2).replace(' ', '/')}\n" for _ in range(80))
        site.overrides["/robots.txt"] = reply(200, f"User-agent: *\n{rules}")
        self.publish(WINDOW)

    def publish(self, count):
        stories, now = self._site.paper.stories, clock.now().replace(microsecond=0)
        for seconds_ago in sorted(self._draw.sample(range(10_000), count), reverse=True):
            title = words(self._draw, 11)
            path = f"/stories/{'-'.join(title.lower().split()[:8])}-{self._draw.randrange(10**7)}"
            stories.append(WordyStory(title, path, now - timedelta(seconds=seconds_ago)))
        del stories[:-WINDOW]
        items = "".join(map(self._item, reversed(stories)))
        feed = f'<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>{items}</channel></rss>'
        self._site.overrides["/feed.xml"] = reply(200, feed, {"ETag": f'"{self._draw.randbytes(16).hex()}"'})

    def _item(self, story):
        text = "".join(f"<p>{paragraph}</p>" for paragraph in story.paragraphs) if self._is_whole else ""
        return (
            f"<item><title>{story.title}</title><link>{story.path}</link><guid>{self._site.url(story.path)}</guid>"
            f"<pubDate>{format_datetime(story.published)}</pubDate><description>{story.paragraphs[1]}</description>"
            f"<content:encoded><![CDATA[{text}]]></content:encoded></item>"
        )
