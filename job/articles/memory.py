"""A source's state while a pass works on it. This is its only live copy."""

from dataclasses import replace

from job import clock
from job.articles.siblings import Siblings
from job.state import SourceState
from job.storage.writer import Writer


class Memory:
    """The parts that change with each story are kept in a form that is cheap to change."""

    def __init__(self, source_id: str, state: SourceState, writer: Writer) -> None:
        self._source_id, self._writer, self._saved = source_id, writer, state
        self.siblings = Siblings(state.rejected, state.suspects)
        self.state = state

    @property
    def state(self) -> SourceState:
        return replace(
            self._rest,
            waiting=tuple(self.waiting.values()),
            revisits=tuple(self.revisits.values()),
            suspects=self.siblings.suspects,
            rejected=self.siblings.rejected,
            lines=self.lines,
            trust=self.trust,
            tracked=dict(self.tracked),
        )

    @state.setter
    def state(self, state: SourceState) -> None:
        self._rest, self.lines, self.tracked = state, state.lines, dict(state.tracked)
        self.trust = state.trust
        self.shown = frozenset(state.shown)
        self.waiting = {item.id: item for item in state.waiting}
        self.revisits = {item.id: item for item in state.revisits}

    def save(self) -> None:
        state = replace(self.state, changed_at=self._saved.changed_at)
        if state != self._saved:
            state = replace(state, changed_at=clock.now())
            self._writer.save_source(self._source_id, state)
            self._saved = state
