"""What a store holds, and the part of it that a command is about."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from focus.errors import FocusError
from focus.store.database import Store
from focus.store.records import History, Subject

_NAMES_LISTED = 30
_SECONDS_A_DAY = 24 * 3600


@dataclass(frozen=True)
class Holding:
    """One subject in a store."""

    history: History
    evaluations: int
    last_used: str | None
    """When a search of it last ended, or it was last imported. In UTC, as ISO 8601 has it."""
    unfinished: bool
    """Whether a search of it is running, or was cut short and can go on."""
    superseded: bool
    """Whether the program has been searched since with other sources, flags or a new compiler."""

    @property
    def subject(self) -> Subject:
        return self.history.subject

    def as_json(self) -> dict[str, object]:
        subject = {name: x for name, x in asdict(self.subject).items() if name != "features"}
        own = {name: x for name, x in vars(self).items() if name != "history"}
        return subject | {"imported": self.subject.imported} | own


@dataclass(frozen=True)
class Inventory:
    store: Path
    holdings: tuple[Holding, ...]

    @property
    def evaluations(self) -> int:
        return sum(holding.evaluations for holding in self.holdings)

    def as_json(self) -> dict[str, object]:
        subjects = [holding.as_json() for holding in self.holdings]
        return {"store": str(self.store), "evaluations": self.evaluations, "subjects": subjects}


@dataclass(frozen=True, kw_only=True)
class Selection:
    """A subject is selected if it meets every condition that is given."""

    programs: Sequence[str] = ()
    """Names, or patterns such as `fir*`."""
    target: str | None = None
    toolchain: str | None = None
    imported: bool | None = None
    older_than: float | None = None
    """In days."""
    superseded: bool = False

    def __post_init__(self) -> None:
        if self.older_than is not None and not self.older_than >= 0:
            raise FocusError(f"--older-than must be 0 or more, not {self.older_than}.")

    def holds(self, holding: Holding) -> bool:
        subject = holding.subject
        return (
            (not self.programs or any(_fits(subject.program, name) for name in self.programs))
            and (self.target is None or _fits(subject.target, self.target))
            and (self.toolchain is None or _fits(subject.toolchain, self.toolchain))
            and self.imported in (None, subject.imported)
            and (self.older_than is None or _days_unused(holding) > self.older_than)
            and (holding.superseded or not self.superseded)
        )


def take_inventory(store: Store, selection: Selection) -> Inventory:
    """By program. A name that the store doesn't know is refused, since it may be mistyped."""
    holdings = _holdings(store)
    for kind, wanted in (
        *(("program", name) for name in selection.programs),
        ("target", selection.target),
        ("toolchain", selection.toolchain),
    ):
        names = sorted({getattr(holding.subject, kind) for holding in holdings})
        if wanted is not None and not any(_fits(name, wanted) for name in names):
            more = f" and {len(names) - _NAMES_LISTED:,} more" * (len(names) > _NAMES_LISTED)
            listed = ", ".join(map(repr, names[:_NAMES_LISTED])) + more or "none"
            raise FocusError(f"{store.path} has no {kind} called {wanted!r}. It has {listed}.")
    selected = sorted(filter(selection.holds, holdings), key=lambda each: _setting(each.subject))
    return Inventory(store.path, tuple(selected))


def _holdings(store: Store) -> list[Holding]:
    histories = store.histories()
    rows = store.read(
        "SELECT key, (SELECT count(*) FROM evaluations WHERE subject = s.id), "
        "(SELECT max(ended) FROM searches WHERE subject = s.id), "
        "(SELECT count(horizon) > 0 FROM searches WHERE subject = s.id) FROM subjects s"
    )
    facts = {key: (count, used, bool(unfinished)) for key, count, used, unfinished in rows}
    # Another process may have pruned between the two queries.
    histories = [history for history in histories if history.subject.key in facts]
    latest: dict[tuple[str, ...], str] = {}
    for subject in (history.subject for history in histories if not history.subject.imported):
        used = facts[subject.key][1] or ""
        latest[_setting(subject)] = max(used, latest.get(_setting(subject), ""))

    def superseded(subject: Subject) -> bool:
        used = facts[subject.key][1]
        return bool(not subject.imported and used and used < latest[_setting(subject)])

    return [Holding(h, *facts[h.subject.key], superseded(h.subject)) for h in histories]


def _setting(subject: Subject) -> tuple[str, ...]:
    return subject.program, subject.target, subject.toolchain, subject.goal


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def _days_unused(holding: Holding) -> float:
    """What has no date counts as new, so that it is never pruned for its age."""
    if holding.last_used is None:
        return 0
    unused = datetime.now(UTC) - datetime.fromisoformat(holding.last_used)
    return unused.total_seconds() / _SECONDS_A_DAY
