"""The soak's sites that never fail, but whose news is easy to mistake: for a copy, for furniture or for an error."""

from tests.newsroom import Newsroom

PASSES_A_DAY = 7


def cutting_feed(room, number, draw):
    """Its feed has whole texts for five passes, and then cuts them for five."""
    room.carry_in_feed("cut" if number // 5 % 2 else "whole")


def flood_warning(room, number, draw):
    room.publish(draw.randint(0, 2), warning=True)


def notices(room, number, draw):
    room.publish_notice()
    if number % PASSES_A_DAY == 2:
        room.publish_advisories(4)


def fading_pages(room, number, draw):
    for story in room.stories[-12:-4]:
        if story.page == "whole" and draw.random() < 0.2:
            story.page = draw.choice(["teaser", "wall", "expiry notice"])


def briefing(room, number, draw):
    if number % PASSES_A_DAY == 1:
        room.publish_briefing()


def new_permalinks(room, number, draw):
    if number % 20 == 4:
        room.move_permalinks()


HABITS = {
    "cutting-feed": (cutting_feed, "steady"),
    "flood-warning": (flood_warning, "none"),
    "notices": (notices, "steady"),
    "fading-pages": (fading_pages, "none"),
    "briefing-with-guid": (briefing, "steady"),
    "briefing-without-guid": (briefing, "none"),
    "new-permalinks": (new_permalinks, "none"),
}
REFETCHED = ("fading-pages", "briefing-with-guid", "briefing-without-guid")


class Desk:
    """A newsroom, its habit, and the source that follows it."""

    def __init__(self, name, site, draw, *, plain):
        habit, guids = HABITS[name]
        self.name, self.room, self._draw = name, Newsroom(site, guids=guids, window=12), draw
        self._habit = None if plain else habit
        self.source = {"id": name, "url": site.url(), "max_articles": 50}
        self.room.publish(4)

    def live(self, number):
        self.room.publish(self._draw.randint(1, 3))
        if self._habit:
            self._habit(self.room, number, self._draw)


def open_desks(simulated, draw, *, plain):
    return [Desk(name, simulated.add(), draw, plain=plain) for name in HABITS]
