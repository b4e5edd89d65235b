"""One digest from end to end: read what is new, claim the ledger, deliver, and write down each success at once."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from job import clock
from job.archive.opening import open_store, with_assets
from job.config.settings import Settings
from job.delivery.addresses import Address
from job.delivery.draft import Draft, Request, draft
from job.delivery.ledger import FIRST_COVERS, Ledger, Progress, for_addresses
from job.errors import DeliveryError, FatalError, Warn
from job.models import NEVER
from job.storage import layout, sealed
from job.storage.folder import Folder
from job.storage.git import Git
from job.storage.places import content_of
from job.storage.swap import swap
from job.text import count

POLL_S = 1


@dataclass
class Report:
    sent: list[str] = field(default_factory=list)
    """A sentence for each delivery."""
    failed: list[str] = field(default_factory=list)

    def raise_failures(self) -> None:
        if self.failed:
            hint = "Nothing is lost: the next digest for each of these begins where its last one ended."
            raise FatalError("The digest could not be sent", *self.failed, hint=hint)


class Sender:
    def __init__(
        self, settings: Settings, request: Request, warn: Warn, give_up: Callable[[], bool] = lambda: False
    ) -> None:
        self._settings, self._request, self._warn, self._give_up = settings, request, warn, give_up
        self._path, self._stored = layout.digest_file(request.name), b""

    def preview(self) -> Draft:
        """What the address that is furthest behind would get. Nothing is written."""
        with open_store(self._settings, self._warn) as store:
            owed = for_addresses(self._read(store).addresses, ["any other"], clock.now().date())
            [progress] = _begun(owed).values()
            return self._drafts(store, {"": progress})[""]

    def send(self, addresses: Mapping[str, Address], day: date | None = None) -> Report:
        """With `day`, only to those that have not had that day's timed digest."""
        with open_store(self._settings, self._warn) as store:
            while True:
                ledger = self._unclaimed(store)
                kept = for_addresses(ledger.addresses, list(addresses), clock.now().astimezone().date())
                due = _begun({key: progress for key, progress in kept.items() if not day or progress.day < day})
                drafts = self._drafts(store, due)
                owed = {key: made for key, made in drafts.items() if made.articles}
                kept |= due | {key: made.progress_after(day) for key, made in drafts.items() if key not in owed}
                # Before any delivery, so that a run which cannot write the ledger sends nothing.
                if self._write(store, Ledger(kept, clock.now() if owed else NEVER)):
                    return self._deliver(store, addresses, owed, kept, day)

    def _deliver(
        self,
        store: Folder | Git,
        addresses: Mapping[str, Address],
        owed: Mapping[str, Draft],
        kept: dict[str, Progress],
        day: date | None,
    ) -> Report:
        report = Report()
        for number, (key, made) in enumerate(owed.items(), 1):
            address = addresses[key]
            message = made.message(address.form, address.most_chars)
            try:
                address.deliver(message.title, message.body, self._give_up)
            except DeliveryError as error:
                report.failed.append(f"To {address.name}: {error}")
            else:
                kept[key] = replace(made.progress_after(day), told=message.told)
                report.sent.append(f"A digest of {count(made.articles, 'new article')} was sent to {address.name}.")
            self._record(store, Ledger(kept, clock.now() if number < len(owed) else NEVER), report)
        return report

    def _record(self, store: Folder | Git, ledger: Ledger, report: Report) -> None:
        try:
            if not self._write(store, ledger):
                raise FatalError(f"Another run has changed {self._path}")
        except FatalError as error:
            hint = f"The next digest may repeat this one. {error.hint}".strip()
            raise FatalError(error.title, *error.details, *report.sent, *report.failed, hint=hint) from None

    def _drafts(self, store: Folder | Git, due: Mapping[str, Progress]) -> dict[str, Draft]:
        """Addresses that are level share one."""
        drafts: dict[str, Draft] = {}
        with with_assets(store, self._settings, self._give_up) as place:
            for key, progress in due.items():
                level = (made for made in drafts.values() if made.progress == progress)
                drafts[key] = next(level, None) or draft(place, progress, self._request, self._warn)
        return drafts

    def _unclaimed(self, store: Folder | Git) -> Ledger:
        while (ledger := self._read(store)).is_claimed(clock.now()):
            if self._give_up():
                raise FatalError("Another run is sending the digest")
            time.sleep(POLL_S)
            if isinstance(store, Git):
                store.fetch()
        return ledger

    def _read(self, store: Folder | Git) -> Ledger:
        self._stored = content_of(store, self._path)
        exists = self._path in store.files if isinstance(store, Git) else store.exists(self._path)
        try:
            return sealed.decode(Ledger, self._stored) if exists else Ledger()
        except ValueError:
            hint = "Restore it from the branch's history, or delete it to start again with the last 24 hours."
            raise FatalError(f"{self._path} is damaged, so no digest was sent", hint=hint) from None

    def _write(self, store: Folder | Git, ledger: Ledger) -> bool:
        old, self._stored = self._stored, sealed.encode(ledger)
        return old == self._stored or swap(store, self._path, old, self._stored, f"Update {self._path}")


def _begun(addresses: Mapping[str, Progress]) -> dict[str, Progress]:
    start = clock.now() - FIRST_COVERS
    return {
        key: replace(progress, since=start) if progress.sent_at == NEVER and not progress.since else progress
        for key, progress in addresses.items()
    }
