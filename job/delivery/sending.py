"""One digest from end to end: read what is new, claim the ledger, deliver, and write down each success at once."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import replace
from datetime import date

from job import clock
from job.archive.opening import GiveUp, open_place, open_store, read_failures, refuse_copy, with_assets
from job.config.settings import Settings
from job.delivery.addresses import Address
from job.delivery.draft import Draft, Edition, Message, draft
from job.delivery.ledger import LONGEST_CLAIM, Ledger, Progress
from job.errors import DeliveryError, FatalError, Warn
from job.models import NEVER
from job.storage import checksummed, layout
from job.storage.folder import Folder
from job.storage.git import Git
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
        return draft(place, ledger.addresses[""].begun(clock.now()), edition, warn)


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
            while True:
                ledger = self._unclaimed(file).for_addresses(list(addresses), clock.now().astimezone().date())
                due = {key: one for key, one in ledger.addresses.items() if not day or one.day_served < day}
                drafts = self._drafts(store, due)
                owed = {key: made for key, made in drafts.items() if made.articles}
                begun = {key: made.progress if key in owed else made.served(day) for key, made in drafts.items()}
                ledger = ledger.with_progress(begun)
                # Before any delivery, so that a run which cannot write the ledger sends nothing.
                if file.write(_encoded(ledger, is_claimed=bool(owed))):
                    self._deliver_all(file, ledger, addresses, owed, day)
                    return bool(owed)

    def _unclaimed(self, file: SharedFile) -> Ledger:
        if (ledger := _read(file)).is_claimed(clock.now()):
            log.info("Waiting for another run that is sending this digest, or was killed in the last minute.")
        while ledger.is_claimed(clock.now()):
            if self._give_up():
                raise FatalError("Another run is sending the digest")
            time.sleep(POLL_S)
            ledger = _read(file, afresh=True)
        return ledger

    def _drafts(self, store: Folder | Git, due: Mapping[str, Progress]) -> dict[str, Draft]:
        """Addresses that are level share one."""
        drafts, now = dict[str, Draft](), clock.now()
        with with_assets(store, self._settings, self._give_up) as place:
            for key, progress in due.items():
                begun = progress.begun(now)
                level = (made for made in drafts.values() if made.progress == begun)
                drafts[key] = next(level, None) or draft(place, begun, self._edition, self._warn)
        return drafts

    def _deliver_all(
        self,
        file: SharedFile,
        ledger: Ledger,
        addresses: Mapping[str, Address],
        owed: Mapping[str, Draft],
        day: date | None,
    ) -> None:
        failures = []
        for number, (key, made) in enumerate(owed.items(), 1):
            address = addresses[key]
            try:
                message = self._deliver(address, made, file, ledger)
            except DeliveryError as error:
                failures.append(f"To {address.name}: {error}")
            else:
                ledger = ledger.with_progress({key: replace(made.served(day), last_stories=message.stories)})
                self._tell(f"A digest of {count(made.articles, 'new article')} was sent to {address.name}.")
            _record(file, ledger, is_claimed=number < len(owed))
        if failures:
            hint = "Nothing is lost: the next digest for each of these begins where its last one ended."
            raise FatalError("The digest could not be sent", *failures, hint=hint)

    def _deliver(self, address: Address, made: Draft, file: SharedFile, ledger: Ledger) -> Message:
        """In a thread, since a delivery cannot be interrupted, and the claim must be renewed while it lasts."""
        future, began = Future[Message](), time.monotonic()

        def work() -> None:
            try:
                message = made.message(address.form, address.most_chars)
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
