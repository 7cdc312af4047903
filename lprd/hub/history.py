"""The fleet's passes, behind the same searches and exports as a unit's."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Self

from lprd.config.hub import HubConfig
from lprd.config.store import RetentionSettings
from lprd.errors import LprdError, UnavailableError
from lprd.hub import audit_log
from lprd.hub.database import MAX_SEARCHES, WAIT_SECONDS, Database, connect
from lprd.hub.passes import RECORD_COLUMNS, pairs_in, to_record, with_pictures
from lprd.hub.schema import KEPT, exists
from lprd.store.audit import Access, AuditEntry
from lprd.store.database import Row
from lprd.store.query import Query
from lprd.store.records import Record
from lprd.store.searchable import Cursor, SearchableHistory
from lprd.values import PICTURES, PictureName, PlateEvent

# An expired read is out of reach at once, though its partition is dropped later.
RETAINED = f"(period = {KEPT} OR arrived > %(cutoff)s)"
# A pass counts as in view for at most this long, which bounds the search for those that span `until`.
MAX_PASS_SECONDS = 3600
# A search for a common part of a plate fills its page from this many.
RECENT_PASSES = 20_000


class FleetHistory(SearchableHistory):
    has_many_units = True

    def __init__(self, database: Database, retention: RetentionSettings, now: Callable[[], float]) -> None:
        self.database = database
        self.retention = retention
        self.now = now
        self._searches = threading.Semaphore(MAX_SEARCHES)

    @classmethod
    @contextmanager
    def open(cls, config: HubConfig) -> Iterator[Self]:
        """For a command."""
        url = config.database.get_secret_value()
        with connect(url) as connection:
            if not exists(connection, "passes"):
                raise LprdError("database: no history here; `lprd hub` has not used it")
        with closing(Database(url)) as database:
            yield cls(database, config.store, time.time)

    @property
    def requires_purpose(self) -> bool:
        return True

    @property
    def cutoff(self) -> float:
        return self.now() - self.retention.keep_reads

    def get(self, event_id: str) -> Record | None:
        row = self._row(event_id, RECORD_COLUMNS)
        return to_record(row) if row else None

    def picture(self, event_id: str, which: PictureName) -> bytes | None:
        return self._row(event_id, which).get(which)

    def with_pictures(self, event: PlateEvent) -> PlateEvent:
        return with_pictures(event, self._row(event.id, ", ".join(PICTURES)))

    def audit(self, action: str, access: Access, query: str) -> None:
        with self.database.transaction() as connection:
            audit_log.add(connection, action, access, query)

    def audit_log(self, since: datetime | None = None, until: datetime | None = None) -> Iterator[AuditEntry]:
        return audit_log.entries(self.database, since, until)

    def matching(self, query: Query, limit: int | None, after: Cursor | None = None) -> list[Row]:
        """Not audited: the caller's own entry covers it."""
        if not self._searches.acquire(timeout=WAIT_SECONDS):
            raise UnavailableError("too many searches are running; try again")
        try:
            # Two characters may be in 100,000 passes or in none, and the planner cannot tell which.
            if limit and query.pattern and not _is_selective(query) and (recent := self._recent(query, after)):
                rows = self._newest(recent, limit, after)
                if len(rows) == limit:
                    return rows
            return self._newest(query, limit, after)
        finally:
            self._searches.release()

    def _recent(self, query: Query, after: Cursor | None) -> Query | None:
        """The query over only the latest passes of its span, if that has more."""
        end = min(after[0] if after else math.inf, query.until.timestamp() if query.until else math.inf)
        sql = "SELECT seen FROM passes WHERE seen > %s AND seen <= %s ORDER BY seen DESC OFFSET %s LIMIT 1"
        rows = self.database.run(sql, [query.since.timestamp() if query.since else -math.inf, end, RECENT_PASSES])
        return replace(query, since=datetime.fromtimestamp(rows[0]["seen"], UTC)) if rows else None

    def _newest(self, query: Query, limit: int | None, after: Cursor | None) -> list[Row]:
        conditions, parameters = _conditions(query, after)
        order = f"ORDER BY seen{' + 0' * _is_selective(query)} DESC, id DESC LIMIT %(limit)s"
        parts = " UNION ALL ".join(f"(SELECT {RECORD_COLUMNS} FROM passes WHERE {each} {order})" for each in conditions)
        sql = f"SELECT * FROM ({parts}) AS found {order}"
        return self.database.run(sql, parameters | {"limit": limit, "cutoff": self.cutoff})

    def _page(self, query: Query, limit: int, after: Cursor | None) -> list[Record]:
        return [to_record(row) for row in self.matching(query, limit, after)]

    def _row(self, event_id: str, columns: str) -> Row:
        sql = f"SELECT {columns} FROM passes WHERE id = %(id)s AND {RETAINED}"
        return next(iter(self.database.run(sql, {"id": event_id, "cutoff": self.cutoff})), {})


def _is_selective(query: Query) -> bool:
    """With three known characters, the plate's index beats walking back through time until enough passes match.

    The planner cannot tell, since it knows too little of how rare a plate is.
    """
    known = sum(map(str.isalnum, query.pattern))
    return bool(query.case or _is_one_plate(query) or (known >= 3 and pairs_in(query.pattern)))


def _is_one_plate(query: Query) -> bool:
    return query.whole and query.pattern.isalnum()


def _conditions(query: Query, after: Cursor | None) -> tuple[list[str], dict[str, object]]:
    """One for the hits and one for the plain reads, and their parameters."""
    named = {name: getattr(query, name) for name in ("unit", "camera", "state", "colour")}
    terms = [f"{name} = %({name})s" for name, value in named.items() if value]
    for wanted, term in (
        (query.since, "seen >= %(since)s"),
        (query.until, f"first_seen < %(until)s AND seen < %(until)s + {MAX_PASS_SECONDS}"),
        (query.near, query.near and query.near.condition("latitude", "longitude")),
        (query.judged_only, "judged"),
        (query.hits_only, "listed IS NOT NULL"),
        (query.case, "id IN (SELECT pass_id FROM holds WHERE case_name = %(case)s)"),
        (after, "seen <= %(seen)s AND (seen < %(seen)s OR id < %(id)s)"),
    ):
        if wanted and term:
            terms.append(term)
    kept, plain = [f"period = {KEPT}", *terms], [f"period > {KEPT}", "arrived > %(cutoff)s", *terms]
    if query.pattern:
        kept.append("(plate LIKE %(read)s OR listed ~ %(listed)s)")
        plain.append("plate LIKE %(read)s")
    if pairs := pairs_in(query.pattern):
        for each in [kept] if _is_one_plate(query) else [kept, plain]:
            each.append("pairs @> %(pairs)s::integer[]")
    read = query.pattern.replace("?", "_").replace("*", "%")
    listed = query.pattern.replace("?", "[^ ]").replace("*", "[^ ]*")
    return [" AND ".join(each) for each in ([kept] if query.hits_only or query.case else [kept, plain])], named | {
        "read": read if query.is_whole else f"%{read}%",
        "listed": f" {listed} " if query.is_whole else listed,
        "since": query.since and query.since.timestamp(),
        "until": query.until and query.until.timestamp(),
        "case": query.case,
        "pairs": pairs,
        **dict(zip(("seen", "id"), after or (), strict=False)),
    }
