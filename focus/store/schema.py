"""The store's format, and how an older one is brought up to date."""

import sqlite3

from focus.errors import FocusError

APPLICATION_ID = int.from_bytes(b"focs")

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE subjects (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            key TEXT NOT NULL UNIQUE,
            program TEXT NOT NULL,
            family TEXT NOT NULL,
            digest TEXT NOT NULL,
            target TEXT NOT NULL,
            toolchain TEXT NOT NULL,
            compiler TEXT NOT NULL,
            goal TEXT NOT NULL,
            level TEXT NOT NULL,
            baseline TEXT NOT NULL,
            features TEXT NOT NULL
        )""",
        """CREATE TABLE searches (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            subject INTEGER NOT NULL REFERENCES subjects,
            settings TEXT NOT NULL,
            horizon INTEGER,
            summary TEXT,
            ended TEXT,
            UNIQUE (subject, settings)
        )""",
        """CREATE TABLE evaluations (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            subject INTEGER NOT NULL REFERENCES subjects,
            search INTEGER REFERENCES searches,
            recipe TEXT NOT NULL,
            outcome TEXT NOT NULL,
            measurements TEXT NOT NULL,
            binary TEXT NOT NULL,
            cause TEXT NOT NULL,
            UNIQUE (subject, recipe)
        )""",
    ),
    ("ALTER TABLE subjects ADD COLUMN dormant TEXT NOT NULL DEFAULT '[]'",),
)
"""The statements that lead to each format version from the last. A released entry is final.

No number is ever given out twice, so a search that outlives a pruning can't write under another's.
"""

VERSION = len(MIGRATIONS)


def migrate(connection: sqlite3.Connection, name: str, remedy: str) -> None:
    """Call within a write transaction. A file that is refused is left as it was."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    (tables,) = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
    if version < 0 or (application != APPLICATION_ID and (application or version or tables)):
        raise FocusError(f"{name} is another program's database. {remedy}")
    if version > VERSION:
        raise FocusError(
            f"{name} is a store of format {version}, from a newer focus; this one reads formats "
            f"up to {VERSION}. Upgrade focus."
        )
    for statements in MIGRATIONS[version:]:
        for statement in statements:
            connection.execute(statement)
    if version < VERSION:
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {VERSION}")
