"""What the sources of one pass have in common."""

from job.articles.claims import Claims
from job.articles.recorder import OnArticle
from job.config.settings import Settings
from job.deadline import Deadline
from job.processes.pool import ParserPool
from job.run.order import usual_response_s
from job.storage.results import Results
from job.web.client import Client


class Context:
    def __init__(
        self, settings: Settings, results: Results, parsers: ParserPool, deadline: Deadline, on_article: OnArticle
    ) -> None:
        self.settings, self.results, self.writer = settings, results, results.writer
        self.parsers, self.deadline, self.on_article = parsers, deadline, on_article
        self.claims = Claims(results.writer.seen)
        hosts, paces = results.restored.hosts, usual_response_s(results.restored.history)
        self.client = Client(settings, hosts, results.writer.save_host, paces, parsers.room)
