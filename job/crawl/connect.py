"""Builds the polite client that the settings describe."""

from job.config.settings import Settings
from job.rules.order import usual_response_s
from job.storage.results import Results
from job.web.client import Client
from job.web.slots import Slots
from job.web.transport import Transport


def new_client(settings: Settings, results: Results) -> Client:
    proxy = settings.proxy.get_secret_value() if settings.proxy else None
    return Client(
        transport=Transport(settings.user_agent, allow_private=settings.allow_private_hosts, proxy=proxy),
        slots=Slots(settings.max_in_flight),
        user_agent=settings.user_agent,
        request_timeout_s=settings.request_timeout_s,
        retries=settings.retries,
        known=dict(results.restored.hosts),
        on_learned=results.writer.save_host,
        usual_response_s=usual_response_s(results.restored.history),
    )
