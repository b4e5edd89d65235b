import json
from dataclasses import replace

import pytest

from job.errors import Cause
from job.models import Document
from job.parse import embedded
from job.parse.page import read_page
from tests.parse.test_article import LISTED, NOW, PROSE, SITE, TEXT, linked, page, read, refusal
from tests.parse.test_body import H1, OTHER, ps
from tests.support import source

SLUG = LISTED.url.rpartition("/")[2]
OWN = {"title": LISTED.title, "slug": SLUG, "body": ps(PROSE)}
RIVAL = {"title": "Library opens on Sundays", "slug": "library-opens", "body": ps(OTHER)}
NEEDS_SCRIPTS = "<p>Please enable JavaScript to use this site.</p>"
OFFER = "<p>Subscribe to continue reading.</p>"


def script(state):
    return f'<script type="application/json">{json.dumps(state)}</script>'


def shell(scripts, shown="", head=""):
    return f"<html><head><title>{LISTED.title}</title>{head}</head><body><div id=app>{shown}</div>{scripts}</html>"


def text_from(state, *arguments, **options):
    return read(shell(script(state), *arguments, **options)).text


def spans(line, kind, key):
    return [{kind: "text", key: line[:5]}, {kind: "link", "url": "/x", "children": [{kind: "text", key: line[5:]}]}]


BODIES = {
    "plain": "\n\n".join(PROSE),
    "strings": PROSE,
    "wrapped": {"rendered": ps(PROSE), "protected": False},
    "blocks": [{"type": "image", "text": "The wall"}, *({"type": "text", "content": line} for line in PROSE)],
    "data": {"blocks": [{"type": "paragraph", "data": {"text": line}} for line in PROSE]},
    "list": [{"type": "list", "items": [{"type": "text", "content": line} for line in PROSE]}],
    "tree": {
        "nodeType": "doc",
        "content": [{"nodeType": "p", "content": spans(x, "nodeType", "value")} for x in PROSE],
    },
    "spans": [{"_type": "block", "children": spans(line, "_type", "text")} for line in PROSE],
    "untyped": [{"children": [{"text": line[:5]}, {"text": line[5:]}]} for line in PROSE],
    "two formats": [{"text": line, "html": ps([line])} for line in PROSE],
    "JSON in a string": json.dumps({"blocks": [{"text": line} for line in PROSE]}),
    "with other stories": [*PROSE, RIVAL, {"type": "relatedPosts", "items": OTHER}],
}


@pytest.mark.parametrize("body", BODIES)
def test_each_shape_of_text(body):
    assert text_from({"latest": [RIVAL], "post": {**OWN, "body": BODIES[body], "related": [RIVAL]}}) == TEXT


STATE = json.dumps({"post": OWN, "more": [RIVAL]})
SCRIPTS = {
    "assigned": f"<script>var a = {{b: 1}}; window.__STATE__ = {STATE}; start()</script>",
    "undefined": f'<script>window["state"]={{"user":undefined,"page":{STATE}}}</script>',
    "parsed": f"<script>window.s = JSON.parse({json.dumps(STATE)});</script>",
    "single quotes": "<script>s = JSON.parse('{}')</script>".format(STATE.replace("<", "\\x3c")),
    "flattened": script(
        [["Reactive", 1], {"post": 2}, {"title": 3, "body": 4, "up": 1}, LISTED.title, ["Ref", 5], TEXT]
    ),
}


@pytest.mark.parametrize("carrier", SCRIPTS)
def test_each_kind_of_script(carrier):
    assert read(shell(SCRIPTS[carrier])).text == TEXT


@pytest.mark.parametrize(
    "state",
    [
        [RIVAL, {"headline": {"basic": LISTED.title}, "content": TEXT}],
        [RIVAL, {**OWN, "title": "A headline since changed"}],
        [{**RIVAL, "title": LISTED.title}, OWN],
        [{**OWN, "body": PROSE[0]}, OWN],
        {"seo": {"title": LISTED.title, "url": LISTED.url}, "post": {"title": LISTED.title, "text": TEXT}},
    ],
)
def test_the_own_story_is_known_by_its_headline_or_address(state):
    assert text_from(state) == TEXT


@pytest.mark.parametrize(
    "state",
    [
        {"post": RIVAL},
        {"slug": SLUG, "content": [RIVAL]},
        {**OWN, "body": None, "related": [RIVAL], "comments": [{"body": TEXT}]},
        {**RIVAL, "title": LISTED.title},
        [{"title": LISTED.title, "body": body} for body in (PROSE, OTHER)],
        {**OWN, "body": f"{PROSE[0]} {PROSE[1]} The…"},
        {**OWN, "body": None, "sections": ["news, politics, harbour"] * 9},
        {**OWN, "isPremium": True},
        {**OWN, "rights": {"access": "subscribers"}},
    ],
)
def test_no_text_is_better_than_a_wrong_or_a_locked_one(state):
    assert text_from(state) is None


@pytest.mark.parametrize(
    ("shown", "head"),
    [
        ("", linked(isAccessibleForFree=False)),
        (OFFER, ""),
        (ps(PROSE[:1]) + OFFER, ""),
        (f"<aside>{OFFER}</aside>", ""),
        ("<div class=paywall>Tilaa lehti</div>", ""),
        (ps([PROSE[0], "Tilaa lehti ja lue koko juttu."]), ""),
    ],
)
def test_it_does_not_get_round_a_paywall(shown, head):
    assert PROSE[1] not in (text_from(OWN, H1 + shown, head) or "")


def test_a_call_for_javascript_is_a_wall_only_without_the_story():
    assert text_from(OWN, NEEDS_SCRIPTS) == TEXT
    assert refusal(shell(script(RIVAL), NEEDS_SCRIPTS))[0] is Cause.WALL


def test_remove_applies():
    body = shell(script({**OWN, "body": f"{ps(PROSE)}<p class=offer>Win a holiday.</p>"})).encode()
    assert (
        read_page(Document(url=LISTED.url, body=body), LISTED, source(SITE, remove=".offer"), NOW).article.text == TEXT
    )


def test_a_numbered_address_goes_by_the_headline():
    assert read(shell(script([RIVAL, OWN])), replace(LISTED, url=f"{SITE}/news/4711")).text == TEXT


def test_the_state_of_a_page_with_a_text_is_not_read(monkeypatch):
    monkeypatch.delattr(embedded, "_objects_in")
    assert read(page(script(OWN))).text == TEXT


HOSTILE = {
    "deep": "[" * 100_000,
    "huge": json.dumps([OWN, *[0] * 1_000_000]),
    "crowded": json.dumps([OWN, *[{}] * 100_000]),
    "ring": json.dumps([{"title": 1, "body": 2}, LISTED.title, [2, 2]]),
    "doubling": json.dumps([{"title": 1, "body": 2}, LISTED.title, *([n, n] for n in range(3, 60)), TEXT]),
}


@pytest.mark.parametrize("state", HOSTILE)
def test_a_state_past_the_limits_gives_no_text(state):
    assert read(shell(f'<script type="application/json">{HOSTILE[state]}</script>')).text is None
