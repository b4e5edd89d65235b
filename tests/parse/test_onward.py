import json

import pytest

from job.parse.onward import next_in_json

API = "https://example.org/api"


@pytest.mark.parametrize(
    "reply",
    [
        {"next": f"{API}?p=2"},
        {"next_url": "api?p=2"},
        {"links": {"next": "/api?p=2"}},
        {"paging": {"cursors": {"next": "eyJhIjoxfQ=="}, "next": "?p=2"}},
        {"_links": {"next": {"href": "/api?p=2"}}},
        {"meta": {"pagination": {"links": {"nextPage": "/api?p=2"}}}},
        {"@odata.nextLink": f"{API}?p=2"},
        {"items": [{"next_url": "/a-story"}], "next_page_url": "/api?p=2"},
    ],
)
def test_a_reply_names_its_next_page(reply):
    assert next_in_json(json.dumps(reply), API) == f"{API}?p=2"


@pytest.mark.parametrize(
    "text",
    ['{"next": 2}', '{"next": "x7"}', '{"next": null}', '{"next_url": ""}', '[{"next": "/a-story"}]', "[not JSON"],
)
def test_a_number_a_cursor_or_a_storys_link_is_no_next_page(text):
    assert next_in_json(text, API) is None
