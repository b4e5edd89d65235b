"""One digest from end to end: read what is new, claim the ledger, deliver, and write down each success at once.

The claim comes first, so a run that cannot write sends nothing, and two that race send once. No service can take a
message and move the ledger in one step, so a kill between the two repeats a digest.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future, wait
from dataclasses import replace
from datetime import date

from job import clock
from job.archive.opening import open_place, open_store, read_failures, refuse_copy, with_assets
from job.config.settings import Settings
from job.delivery.addresses import Address
from job.delivery.draft import Draft, Edition, Message
from job.delivery.ledger import LONGEST_CLAIM, Ledger
from job.errors import DeliveryError, FatalError, Warn
from job.models import NEVER
from job.storage import checksummed, layout
from job.storage.folder import Folder
from job.storage.git import Git
from job.storage.releases import GiveUp
from job.storage.shared_file import SharedFile
from job.text import count, duration

log = logging.getLogger(__name__)

POLL_S = 0.5
LONGEST_DELIVERY_S = 100  # Enough for ten messages that each take as long as Apprise allows.


@read_failures()
def preview(settings: Settings, edition: Edition, warn: Warn) -> Draft:
    """What a new address would get. Nothing is written."""
    with open_place(settings, warn) as place:
        file = SharedFile(place.store, layout.digest_file(edition.name))
        ledger = _read(file).for_addresses([""], clock.now().date())
        return Draft(place, ledger.addresses[""].begun(clock.now()), edition, warn)


class Sender:
    def __init__(
        self, settings: Settings, edition: Edition, warn: Warn, tell: Callable[[str], object], give_up: GiveUp
    ) -> None:
        """`tell` is given a sentence for each digest that has been delivered."""
        self._settings, self._edition, self._warn, self._tell, self._give_up = settings, edition, warn, tell, give_up

    @read_failures()
    def send(self, addresses: Mapping[str, Address], day: date | None = None) -> bool:
        """With `day`, only to those that have not had that day's. False if none was owed anything."""
        addresses = {key + self._edition.filter_key: address for key, address in addresses.items()}
        with open_store(self._settings, self._warn, self._give_up) as store:
            refuse_copy(store)
            file = SharedFile(store, layout.digest_file(self._edition.name))
            ledger, owed = self._claim(store, file, addresses, day)
            failures = []
            for number, (key, draft) in enumerate(owed.items(), 1):
                address = addresses[key]
                try:
                    message = self._deliver(address, draft, file, ledger)
                except DeliveryError as error:
                    failures.append(f"To {address.name}: {error}")
                else:
                    ledger.addresses[key] = replace(draft.served(day), last_stories=message.stories)
                    self._tell(f"A digest of {count(draft.articles, 'new article')} was sent to {address.name}.")
                _record(file, ledger, is_claimed=number < len(owed))
        if failures:
            hint = "Nothing is lost: the next digest for each of these begins where its last one ended."
            raise FatalError("The digest could not be sent", *failures, hint=hint)
        return bool(owed)

    def _claim(
        self, store: Folder | Git, file: SharedFile, keys: Collection[str], day: date | None
    ) -> tuple[Ledger, dict[str, Draft]]:
        """Gives the drafts that are owed. A run that cannot write the ledger ends here, and so sends nothing."""
        while True:
            ledger = self._unclaimed(file).for_addresses(keys, clock.now().astimezone().date())
            drafts, now = dict[str, Draft](), clock.now()
            due = {key: one.begun(now) for key, one in ledger.addresses.items() if not day or one.day_served < day}
            with with_assets(store, self._settings, self._give_up) as place:
                for key, progress in due.items():
                    # Addresses that are level share a draft.
                    level = (draft for draft in drafts.values() if draft.progress == progress)
                    drafts[key] = draft = next(level, None) or Draft(place, progress, self._edition, self._warn)
                    ledger.addresses[key] = progress if draft.articles else draft.served(day)
            owed = {key: draft for key, draft in drafts.items() if draft.articles}
            if file.write(_encoded(ledger, is_claimed=bool(owed))):
                return ledger, owed

    def _unclaimed(self, file: SharedFile) -> Ledger:
        if (ledger := _read(file)).is_claimed(clock.now()):
            log.info("Waiting for another run that is sending this digest, or was killed in the last minute.")
        while ledger.is_claimed(clock.now()):
            if self._give_up():
                raise FatalError("Another run is sending the digest")
            time.sleep(POLL_S)
            ledger = _read(file, afresh=True)
        return ledger

    def _deliver(self, address: Address, draft: Draft, file: SharedFile, ledger: Ledger) -> Message:
        """In a thread, since a delivery cannot be interrupted, and the claim must be renewed while it lasts."""
        future, began = Future[Message](), time.monotonic()

        def work() -> None:
            try:
                message = draft.message(address.form, address.most_chars)
                address.deliver(message.title, message.body)
                future.set_result(message)
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        renewed_at = clock.now()
        while not wait([future], POLL_S).done:
            if self._give_up() or time.monotonic() - began > LONGEST_DELIVERY_S:
                raise DeliveryError(f"It was given up after {duration(time.monotonic() - began)}.")
            if clock.now() - renewed_at > LONGEST_CLAIM / 3:
                renewed_at = clock.now()
                _record(file, ledger, is_claimed=True)
        return future.result()


def _read(file: SharedFile, *, afresh: bool = False) -> Ledger:
    try:
        return Ledger() if (data := file.read(afresh=afresh)) is None else checksummed.decode(Ledger, data)
    except ValueError:
        hint = "Restore an earlier version, or delete it to start again with the last 24 hours."
        raise FatalError(f"{file.path} is damaged, so no digest was sent", hint=hint) from None


def _record(file: SharedFile, ledger: Ledger, *, is_claimed: bool) -> None:
    try:
        if not file.write(_encoded(ledger, is_claimed=is_claimed)):
            raise FatalError(f"Another run has changed {file.path}")
    except FatalError as error:
        hint = f"The next digest may repeat this one. {error.hint}".strip()
        raise FatalError(error.title, *error.details, hint=hint) from None


def _encoded(ledger: Ledger, *, is_claimed: bool) -> bytes:
    return checksummed.encode(replace(ledger, claimed_at=clock.now() if is_claimed else NEVER))
