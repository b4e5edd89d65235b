"""What the sources of one pass have in common."""

from collections.abc import Callable

from job.articles.claims import Claims
from job.config.settings import Settings
from job.deadline import Deadline
from job.models import Article
from job.processes.pool import ParserPool
from job.run.order import usual_response_s
from job.storage.results import Results
from job.web.client import Client
from job.web.slots import Slots
from job.web.transport import Transport

OnArticle = Callable[[Article], object]


class Context:
    def __init__(
        self, settings: Settings, results: Results, parsers: ParserPool, deadline: Deadline, on_article: OnArticle
    ) -> None:
        self.settings, self.results, self.writer = settings, results, results.writer
        self.parsers, self.deadline, self.on_article = parsers, deadline, on_article
        self.claims = Claims(results.writer.seen)
        proxy = settings.proxy.get_secret_value() if settings.proxy else None
        self.client = Client(
            transport=Transport(settings.user_agent, allow_private=settings.allow_private_hosts, proxy=proxy),
            slots=Slots(settings.max_in_flight),
            request_timeout_s=settings.request_timeout_s,
            retries=settings.retries,
            known=dict(results.restored.hosts),
            on_learned=results.writer.save_host,
            room=parsers.room,
            usual_response_s=usual_response_s(results.restored.history),
        )
