"""One user's stored tickets on a form, as a turn reads and writes them."""

from dataclasses import dataclass, field

from conversations.engine import Outcome, Ticket
from conversations.engine.ticket import OPEN
from conversations.models import Conversation, TicketRecord
from conversations.tickets import storing
from slots.catalog import LiveForm
from slots.platform import sql

RECENT = 50  # older ones are found by their number only, so that a turn's cost does not grow


@dataclass
class OwnedTickets:
    """It keeps each record as it was first read, so that a decision is stored only over that revision."""

    form: LiveForm
    conversation: Conversation
    records: dict[str, TicketRecord] = field(default_factory=dict)
    in_hand: Ticket | None = None

    def _read(self, record: TicketRecord) -> Ticket:
        record.conversation = self.conversation
        return self.records.setdefault(record.number, record).ticket

    def hold(self, record: TicketRecord) -> None:
        self.in_hand, self.conversation.ticket = self._read(record), record

    def recent(self) -> list[Ticket]:
        return [self._read(each) for each in sql.select(TicketRecord, -RECENT, conversation_id=self.conversation.pk)][
            ::-1
        ]

    def numbered(self, number: str) -> Ticket | None:
        record = self.records.get(number) or sql.first(TicketRecord, number=number)
        return self._read(record) if record and record.conversation_id == self.conversation.pk else None

    def unfinished(self, besides: str = "") -> Ticket | None:
        mine = self.conversation.pk
        found = [
            each for state in OPEN for each in sql.select(TicketRecord, -2, conversation_id=mine, state=state.value)
        ]
        newest = max((each for each in found if each.number != besides), key=lambda each: each.pk, default=None)
        return self._read(newest) if newest else None

    def new_number(self) -> str:
        return storing.new_number()

    def record_of(self, ticket: Ticket | None) -> TicketRecord | None:
        return self.records.get(ticket.number) if ticket else None

    def store(self, before: Ticket | None, outcome: Outcome) -> None:
        """Call it inside the turn's transaction."""
        if record := storing.store_outcome(self.form, self.conversation, self.record_of(before), outcome, storing.CHAT):
            self.records[record.number] = record
