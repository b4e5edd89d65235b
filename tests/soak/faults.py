"""What goes wrong on a site, and for how long. Nothing here knows what newspool does about it."""

from dataclasses import dataclass, field
from itertools import count

from aiohttp import web

from job.simulated.web import hang, reply

APOLOGIES = [
    ("Sorry", "Something went wrong on our side. Our engineers have been told, so please come back a little later."),
    ("Wartung", "Wir führen gerade Wartungsarbeiten durch. Bitte versuchen Sie es in wenigen Minuten noch einmal."),
    ("Huoltokatko", "Sivustolla on parhaillaan huoltokatko. Pahoittelemme häiriötä ja palaamme asiaan pian."),
]
BOT_CHECK = ("Just a moment...", "Checking your browser before you go on. Enable JavaScript and cookies to continue.")
OUTAGES = ("error page", "error page with a canonical", "bot check", "bot check with 403", "403")
OUTAGE_PASSES = {1: 8, 2: 4, 3: 3, 6: 2, 14: 2, 26: 1}  # With their weights. The longest outlasts every retry.
_REQUEST_IDS = count(0x7A3F_0000_0000, 7919)


@dataclass
class Faults:
    """One site's faults during one pass."""

    outage: str | None = None
    """Every page gives this one of `OUTAGES`."""
    outage_left: int = 0
    broken: dict = field(default_factory=dict)
    """By path, a handler that fails."""
    canonicals: dict = field(default_factory=dict)
    """By path, the other page that it names as its canonical."""
    short: bool = False
    comeback: bool = False
    """The listing shows a story that left it long ago."""

    def spoil(self, path):
        return bool(self.outage) or path in self.broken


def next_faults(before, paper, listing, draw, *, calm):
    """An outage runs its course, even through a calm pass. The other faults last for one pass."""
    faults = Faults(before.outage, before.outage_left - 1) if before.outage_left > 1 else Faults()
    if calm:
        return faults
    if not faults.outage and draw.random() < 0.06:
        faults.outage = draw.choice(OUTAGES)
        (faults.outage_left,) = draw.choices(list(OUTAGE_PASSES), list(OUTAGE_PASSES.values()))
    recent = [story.path for story in paper.stories[-16:]]
    for path in (listing, "/robots.txt", *recent):
        if draw.random() < 0.12:
            faults.broken[path] = _passing_fault(draw)
    for path in recent:
        if draw.random() < 0.15:
            faults.canonicals[path] = draw.choice(["/", draw.choice(recent), draw.choice(paper.stories).path])
    faults.short, faults.comeback = draw.random() < 0.1, draw.random() < 0.05
    return faults


def outage_reply(outage, paper):
    title, text = BOT_CHECK if outage.startswith("bot check") else APOLOGIES[paper.number % len(APOLOGIES)]
    page = (
        f"<html><head><title>{title}</title></head><body><main><h1>{title}</h1>"
        f"<p>{text}</p><p>ID: {next(_REQUEST_IDS):x}</p></main></body></html>"
    )
    if outage.endswith("canonical"):
        page = with_canonical(page, paper.origin + "/404")
    status = 403 if outage.endswith("403") else 200
    return web.Response(status=status, text="" if outage == "403" else page, content_type="text/html")


def with_canonical(page, url):
    return page.replace("</head>", f'<link rel="canonical" href="{url}"></head>')


def _passing_fault(draw):
    # A hang is rare because it is waited out in real time.
    return hang if draw.random() < 0.02 else draw.choice([reply(500), reply(503), reply(429), _reset])


async def _reset(request):
    request.transport.abort()
    await hang(request)
