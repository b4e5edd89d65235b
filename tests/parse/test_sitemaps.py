from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.models import Document, Entry, ListingKind
from job.parse.listing import read_listing
from tests.support import source

SITE = "https://example.org"
MARCH = datetime(2026, 3, 4, tzinfo=UTC)


def read(markup):
    return read_listing(Document(url=f"{SITE}/sitemap.xml", body=markup.encode()), source(SITE)).listing()


def listed(*locations):
    urls = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    return [entry.url.removeprefix(SITE) for entry in read(f"<urlset>{urls}</urlset>").entries]


def test_a_news_sitemap_with_undeclared_namespaces():
    listing = read(f"""<urlset><url><image:image><image:loc>/p.jpg</image:loc><image:title>Photo</image:title>
        </image:image><loc> {SITE}/tram </loc><lastmod>2026-03-09</lastmod><n:news><n:title>Caf&eacute; & tram</n:title>
        <n:publication><n:language>fr</n:language></n:publication>
        <n:publication_date>2026-03-04</n:publication_date></n:news></url></urlset>""")
    story = Entry(
        url=f"{SITE}/tram",
        title="Café & tram",
        published=MARCH,
        modified=MARCH.replace(day=9),
        language="fr",
        image=f"{SITE}/p.jpg",
    )
    assert (listing.kind, listing.entries) == (ListingKind.SITEMAP, (story,))


def test_an_index_gives_its_children_and_no_story():
    listing = read("""<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
        <sitemap><loc>/a.xml</loc><lastmod>2026-03-04</lastmod></sitemap><sitemap><loc>/b.xml</loc></sitemap>
        </sitemapindex>""")
    assert (listing.kind, listing.entries) == (ListingKind.SITEMAP_INDEX, ())
    assert listing.sitemaps == (Entry(url=f"{SITE}/a.xml", published=MARCH, modified=MARCH), Entry(url=f"{SITE}/b.xml"))


def test_a_plain_sitemap_drops_what_is_plainly_no_story():
    stories = ["/tram-line-opens", "/news/budget-vote", "/a/17", "/?p=9", "/2026/03/04/flood"]
    others = ["/", "/world/", "/world/europe", "/tag/new-york-city", "/page/2", "/2026/03/", "/about-us", "/a-b-c.pdf"]
    assert listed(*others, *stories) == stories


def test_ampersands_however_they_are_written():
    written = ["/?p=1&copy=x", "/?p=2&amp;copy=x", "/?p=3&#38;copy=x", "<![CDATA[/?p=4&copy=x]]>"]
    assert listed(*written) == [f"/?p={n}&copy=x" for n in (1, 2, 3, 4)]


def test_damage_costs_no_later_entry():
    assert listed("/a/1</b>", "/a/2</loc><url><loc>/a/3", "/a/4") == ["/a/1", "/a/2", "/a/3", "/a/4"]


def test_an_address_that_is_cut_off_is_no_entry():
    entries = read("<urlset><url><loc>/a/1</loc></url><url><loc>/a/23").entries
    assert entries == (Entry(url=f"{SITE}/a/1"),)


def test_an_address_that_an_error_message_cuts_off_is_no_entry():
    entries = read("<urlset><url><loc>/a/1</loc></url><url><loc>/a/23<br /><b>Fatal error</b>").entries
    assert entries == (Entry(url=f"{SITE}/a/1"),)


@pytest.mark.parametrize(
    "record",
    [
        "<s-m:url><s-m:loc>/a/1</s-m:loc></s-m:url>",
        "<url><video:video><video:loc>/v/2</video:loc></video:video><loc>/a/1</loc></url>",
        "<!--><url><loc>/a/1</loc></url>",
        "<!-- <url><loc>/a/0</loc></url> --><url><loc>/a/1</loc></url>",
    ],
)
def test_an_unusual_record_among_plain_ones(record):
    entries = read(f"<urlset>{record}<url><loc>/a/2</loc></url></urlset>").entries
    assert [entry.url for entry in entries] == [f"{SITE}/a/1", f"{SITE}/a/2"]


@given(st.lists(st.tuples(st.text("a1 /?=&;#>é[]\n"), st.sampled_from(["", "soon", " 2026-03-04\n"])), max_size=4))
def test_a_plain_sitemap_is_read_as_any_other(records):
    plain = "".join(f"<url><loc>/a/1{tail}</loc><lastmod>{date}</lastmod></url>\n" for tail, date in records)
    assert read(f"<urlset>{plain}</urlset>") == read(f"<urlset>{plain}<note/></urlset>")


def test_no_entry_is_lost_between_chunks():
    paths = [f"/?p={n}&x={'y' * 200}" for n in range(1000)]
    assert listed(*paths) == paths


def test_fields_are_found_in_any_order_and_among_others_of_their_name():
    [entry] = (
        read("""<urlset><!-- <url><loc>/a/0</loc></url> --><URL id="1"><video:video><video:title>Clip</video:title>
        <video:publication_date>2020-01-01</video:publication_date></video:video><lastmod>2026-03-04</lastmod>
        <news:news><news:title><![CDATA[Tram <i>line</i>]]> opens</news:title></news:news><Loc>/a/1?utm_source=x</Loc>
        <image:image><image:loc>/1.jpg</image:loc></image:image><image:image><image:loc>/2.jpg</image:loc></image:image>
        </URL></urlset>""").entries
    )
    story = Entry(url=f"{SITE}/a/1", title="Tram line opens", published=MARCH, modified=MARCH, image=f"{SITE}/1.jpg")
    assert (entry, entry.id, entry.link) == (story, story.id, f"{SITE}/a/1?utm_source=x")
