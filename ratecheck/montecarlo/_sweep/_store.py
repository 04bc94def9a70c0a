"""The SQLite file that holds every finished replicate. Each batch is one transaction."""

import os
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from ratecheck.errors import InputError

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"rchk")
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS studies (
    id INTEGER PRIMARY KEY, function TEXT NOT NULL, fingerprint TEXT NOT NULL, seed TEXT NOT NULL,
    UNIQUE (fingerprint, seed)
);
CREATE TABLE IF NOT EXISTS points (
    id INTEGER PRIMARY KEY, study INTEGER NOT NULL REFERENCES studies, parameters TEXT NOT NULL,
    UNIQUE (study, parameters)
);
CREATE TABLE IF NOT EXISTS replicates (
    point INTEGER NOT NULL REFERENCES points, replicate INTEGER NOT NULL,
    outcome TEXT NOT NULL, failure TEXT,
    PRIMARY KEY (point, replicate)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS inputs (
    study INTEGER NOT NULL REFERENCES studies, path BLOB NOT NULL, digest TEXT NOT NULL,
    PRIMARY KEY (study, path)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS common_parameters (
    study INTEGER NOT NULL REFERENCES studies, name TEXT NOT NULL, PRIMARY KEY (study, name)
) WITHOUT ROWID;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Store:
    """A study is one version of a function and its data files, with one seed."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def get_studies(self) -> dict[int, tuple[str, int]]:
        """The function and seed of each study, oldest first."""
        rows = self._sql.execute("SELECT id, function, seed FROM studies ORDER BY id")
        try:
            return {study: (str(function), int(seed)) for study, function, seed in rows}
        except (TypeError, ValueError) as error:
            raise sqlite3.DataError(f"a study has an invalid seed: {error}") from None

    def find_studies(self, code_digest: str, seed: int) -> list[int]:
        """The IDs of the studies of this code and seed, oldest first.

        A fingerprint without the suffix of `add_study` predates the table `inputs`. Its study can
        be read but is never resumed, since its data files are unknown.
        """
        query = "SELECT id FROM studies WHERE fingerprint LIKE ? AND seed = ? ORDER BY id"
        return [study for (study,) in self._sql.execute(query, (f"{code_digest}:%", str(seed)))]

    def add_study(
        self, function: str, code_digest: str, seed: int, common_parameters: Iterable[str]
    ) -> int:
        """Insert a study, and return its ID."""
        row = function, f"{code_digest}:{uuid.uuid4().hex}", str(seed)
        with self._sql:
            query = "INSERT INTO studies VALUES (NULL, ?, ?, ?) RETURNING id"
            study = int(self._sql.execute(query, row).fetchone()[0])
            rows = ((study, name) for name in common_parameters)
            self._sql.executemany("INSERT INTO common_parameters VALUES (?, ?)", rows)
        return study

    def get_common_parameters(self, study: int) -> tuple[str, ...]:
        """The sorted parameters across which a study uses common random numbers."""
        if not self._has_table("common_parameters"):
            return ()
        rows = self._sql.execute("SELECT name FROM common_parameters WHERE study = ?", [study])
        return tuple(sorted(str(name) for (name,) in rows))

    def get_inputs(self, study: int) -> dict[str, str]:
        """The digest of each data file of a study, by path."""
        if not self._has_table("inputs"):
            return {}
        query = "SELECT CAST(path AS BLOB), digest FROM inputs WHERE study = ?"
        return {os.fsdecode(path): digest for path, digest in self._sql.execute(query, [study])}

    def update_inputs(
        self, study: int, digests: Mapping[str, str], removed: Iterable[str]
    ) -> dict[str, str]:
        """Insert the paths that are new, delete those `removed`, and return the study's inputs."""
        with self._sql:
            self._sql.executemany(
                "INSERT OR IGNORE INTO inputs VALUES (?, ?, ?)",
                ((study, os.fsencode(path), digest) for path, digest in digests.items()),
            )
            self._sql.executemany(
                "DELETE FROM inputs WHERE study = ? AND path = ?",
                ((study, os.fsencode(path)) for path in removed),
            )
        return self.get_inputs(study)

    def _has_table(self, name: str) -> bool:
        """`inputs` and `common_parameters` are optional in version 1."""
        return bool(self._sql.execute("SELECT 1 FROM pragma_table_info(?)", [name]).fetchall())

    def get_point_ids(self, study: int, adding: Iterable[str] = ()) -> dict[str, int]:
        """The number of each point of a study, by its key."""
        with self._sql:
            rows = ((study, key) for key in adding)
            self._sql.executemany("INSERT OR IGNORE INTO points VALUES (NULL, ?, ?)", rows)
        query = "SELECT parameters, id FROM points WHERE study = ? ORDER BY id"
        return dict(self._sql.execute(query, [study]))

    def get_succeeded_indices(self, point: int, below: int) -> list[int]:
        """The replicates of a point that need not be run again."""
        query = (
            "SELECT replicate FROM replicates WHERE point = ? AND replicate < ? AND failure IS NULL"
        )
        return [replicate for (replicate,) in self._sql.execute(query, (point, below))]

    def add_replicates(self, rows: Iterable[tuple[int, int, str, str | None]]) -> None:
        """Store (point, replicate, outcome, failure) rows: all of them, or none."""
        with self._sql:
            self._sql.executemany("INSERT OR REPLACE INTO replicates VALUES (?, ?, ?, ?)", rows)

    def iterate_replicates(self, point: int, below: float) -> Iterator[tuple[int, str, str | None]]:
        """The (replicate, outcome, failure) rows of a point, in order."""
        return self._sql.execute(
            "SELECT replicate, outcome, failure FROM replicates "
            "WHERE point = ? AND replicate < ? ORDER BY replicate",
            (point, below),
        )


@contextmanager
def open_store(path: str | Path | None, *, create: bool) -> Iterator[Store]:
    """Open a store, or with no path a temporary one. Any other file is refused untouched."""
    if not (create or Path(str(path)).is_file()):
        raise InputError(f"there is no sweep store {path}")
    try:
        # Resolved, so that a file named ":memory:" is a file.
        location = "" if path is None else Path(path).resolve()
        with closing(sqlite3.connect(location, timeout=60)) as connection:
            application, version, tables = connection.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master) "
                "FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if application or tables or not create:
                if application != _APPLICATION_ID:
                    raise InputError(f"{path} is not a sweep store")
                if version != VERSION:
                    raise InputError(
                        f"{path} has version {version}; this ratecheck reads {VERSION}"
                    )
                _check_integrity(connection)
            if create:
                connection.executescript(_SCHEMA)
            yield Store(connection)
    except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's message may quote raw bytes.
        cause = " ".join(str(error).split())
        raise InputError(f"cannot use {path} as a sweep store: {cause:.200}") from error


def _check_integrity(connection: sqlite3.Connection) -> None:
    (status,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    if status != "ok":
        raise sqlite3.DatabaseError(f"it is corrupt: {status}")
    query = """SELECT 1 FROM replicates WHERE typeof(replicate) != 'integer' OR replicate < 0
        OR typeof(failure) NOT IN ('text', 'null')"""
    if connection.execute(query).fetchone():
        raise sqlite3.DataError("it is corrupt: a replicate has an invalid index or failure")
