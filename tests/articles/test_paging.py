import pytest

from job.articles import paging

SITE = "https://a.example"


@pytest.mark.parametrize(
    ("story", "link", "is_next"),
    [
        ("/news/bridge", "/news/bridge/2/", True),
        ("/news/bridge", "/news/bridge/page-2", True),
        ("/news/bridge-77.html", "/news/bridge-77_2.html", True),
        ("/read?id=2", "/read?id=2&page=2", True),
        ("/news/bridge?page=1", "/news/bridge?page=2", True),
        ("/news/bridge", "/news/bridge-page-2", True),
        ("/news/the-old-bridge", "/news/the-old-bridge-2", True),
        ("/news/bridge", "/news/bridge-day-2", False),
        ("/news/bridge", "/news/bridge/3", False),
        ("/news/bridge", "/news/bridge/comment-page-2", False),
        ("/news/bridge", "/news/ferry/2", False),
        ("/news/1", "/news/2", False),
    ],
)
def test_the_next_page_is_the_storys_own_address_and_a_number(story, link, is_next):
    assert paging.next_page(SITE + story, [SITE + link], 2) == (SITE + link if is_next else None)
