"""Other ways to make the same requests. They parse with newspool's readers, though in their one process.

Usage: python -m tests.benchmarks.rivals NAME IN_FLIGHT PAUSE_S OUTPUT FEED...
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

from job import clock
from job.models import Document
from job.parse.listing import read_listing
from job.parse.page import read_page
from job.storage.layout import encode_line
from tests.support import source

SOURCE = source()


def entries_of(url, body):
    return read_listing(Document(url=url, body=body), SOURCE).entries


def line_of(entry, body):
    return encode_line(read_page(Document(url=entry.url, body=body), entry, SOURCE, clock.now()).article)


def plain_pool(feeds, workers, pause_s, output):
    opener = build_opener(ProxyHandler({}))

    def get(url, pause_s):
        time.sleep(pause_s)
        with opener.open(url) as response:
            return response.read()

    def collect(feed):
        get(urljoin(feed, "/robots.txt"), 0)
        for entry in entries_of(feed, get(feed, pause_s)):
            output.write(line_of(entry, get(entry.url, pause_s)))

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(collect, feeds))


def with_scrapy(feeds, in_flight, pause_s, output):
    import scrapy
    from scrapy.crawler import AsyncCrawlerProcess

    class News(scrapy.Spider):
        name, start_urls = "news", feeds

        def parse(self, response):
            for entry in entries_of(response.url, response.body):
                yield scrapy.Request(entry.url, self.store, cb_kwargs={"entry": entry})

        def store(self, response, entry):
            output.write(line_of(entry, response.body))

    limits = {"CONCURRENT_REQUESTS": in_flight, "CONCURRENT_REQUESTS_PER_DOMAIN": 1, "ROBOTSTXT_OBEY": True}
    pause = {"DOWNLOAD_DELAY": pause_s, "RANDOMIZE_DOWNLOAD_DELAY": False}
    as_advised_for_broad_crawls = {
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.DownloaderAwarePriorityQueue",
        "REACTOR_THREADPOOL_MAXSIZE": 20,
        "COOKIES_ENABLED": False,
        "LOG_LEVEL": "INFO",
    }
    offline = {"HTTPPROXY_ENABLED": False, "TELNETCONSOLE_ENABLED": False}
    process = AsyncCrawlerProcess(limits | pause | as_advised_for_broad_crawls | offline)
    process.crawl(News)
    process.start()


if __name__ == "__main__":
    name, in_flight, pause_s, path, *feeds = sys.argv[1:]
    with Path(path).open("wb") as output:
        {"pool": plain_pool, "scrapy": with_scrapy}[name](feeds, int(in_flight), float(pause_s), output)
