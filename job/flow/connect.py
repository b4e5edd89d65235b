"""Builds the polite client that the settings describe."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from job.config.settings import Settings
from job.web.client import Client
from job.web.gate import Slots
from job.web.transport import open_transport


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Client]:
    async with open_transport(
        user_agent=settings.user_agent,
        allow_private=settings.allow_private_hosts,
        proxy=settings.proxy.get_secret_value() if settings.proxy else None,
    ) as transport:
        yield Client(
            transport=transport,
            slots=Slots(settings.max_in_flight),
            user_agent=settings.user_agent,
            request_timeout_s=settings.request_timeout_s,
            retries=settings.retries,
        )
