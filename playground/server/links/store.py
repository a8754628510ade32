"""Stored links, in SQLite or PostgreSQL. Only its owner ever removes one."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Concatenate

import platformdirs
import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from playground.errors import InputError
from playground.page.markup import Preview

log = logging.getLogger("playground")

_VERSION = 1
_BYTES_PER_ROW = 500

_SCHEMA = sql.MetaData()
_LINKS = sql.Table(
    "playground_links",
    _SCHEMA,
    sql.Column("id", sql.String(16), primary_key=True),
    sql.Column("created", sql.DateTime(timezone=True), server_default=sql.func.now()),
    sql.Column("title", sql.Text, nullable=False),
    sql.Column("description", sql.Text, nullable=False),
    sql.Column("size", sql.Integer, nullable=False),
    sql.Column("body", sql.LargeBinary, nullable=False),
)
# One row. Writers lock it first, so that the limit holds across processes.
_STORE = sql.Table(
    "playground_store",
    _SCHEMA,
    sql.Column("id", sql.Integer, primary_key=True, autoincrement=False),
    sql.Column("version", sql.Integer, nullable=False),
)


_SECONDS_TO_ANSWER = 8
_CALLS = ThreadPoolExecutor(8)
_DOWN = "The link store is not answering. Try again in a moment."

type Method[**Arguments, Result] = Callable[Concatenate[LinkStore, Arguments], Result]


class StoreDownError(InputError):
    """The database cannot be reached; what it holds may well be intact."""


def _with_deadline[**Arguments, Result](
    method: Method[Arguments, Result],
) -> Method[Arguments, Result]:
    """A server that hangs keeps its connections open, so its own timeouts never end a wait."""

    @wraps(method)
    def limited(
        store: LinkStore, /, *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Result:
        if not store.is_remote:
            return method(store, *arguments, **options)
        future = _CALLS.submit(method, store, *arguments, **options)
        try:
            return future.result(_SECONDS_TO_ANSWER)
        except TimeoutError:
            future.cancel()
            log.error("The link store did not answer in %d seconds.", _SECONDS_TO_ANSWER)
            raise StoreDownError(_DOWN) from None

    return limited


def _allow_any(_size: int) -> None:
    pass


def _default_url() -> sql.URL:
    path = platformdirs.user_data_path("nn-playground") / "links.sqlite"
    with suppress(OSError):  # Connecting fails too, and reports it.
        path.parent.mkdir(parents=True, exist_ok=True)
    return sql.URL.create("sqlite", database=str(path))


def _engine(text: str | None) -> sql.Engine:
    try:
        url = sql.make_url(text) if text else _default_url()
    except ArgumentError, ValueError:
        url = None
    if url and url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
        url, options = url.set(drivername="postgresql+psycopg"), {"connect_timeout": 5}
    elif url and url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        options = {}
    else:
        raise InputError("DATABASE_URL must be postgresql://… or sqlite:///PATH.")
    try:
        return sql.create_engine(
            url, pool_pre_ping=True, hide_parameters=True, connect_args=options
        )
    except ImportError:
        raise InputError('PostgreSQL needs the cluster extra: pip install ".[cluster]"') from None


class LinkStore:
    def __init__(self, url: str | None, most_bytes: float) -> None:
        """The default database is made at its first use; a named one must work now."""
        self._url, self._most_bytes = url, most_bytes
        self.is_remote = bool(url and not url.startswith("sqlite"))
        self._engine: sql.Engine | None = None
        if url:
            try:
                self._engine = self._open()
            except DBAPIError as error:
                reason = str(error.orig).splitlines()[0]
                raise InputError(f"Cannot open DATABASE_URL: {reason}") from None

    @_with_deadline
    def put(
        self, id_: str, body: bytes, preview: Preview, allow: Callable[[int], None] = _allow_any
    ) -> bool:
        """Store a link, unless its id holds another: a stored link never changes.

        Returns whether the id now holds this body. `allow` may refuse the added bytes.
        """
        title, description = (text.replace("\0", "") for text in preview)  # PostgreSQL has no NUL.
        size = len(body) + len(f"{title}{description}".encode()) + _BYTES_PER_ROW
        with self._transaction() as database:
            database.execute(_STORE.update().values(version=_VERSION))
            earlier: bytes | None = database.scalar(sql.select(_LINKS.c.body).filter_by(id=id_))
            if earlier is not None:
                return earlier == body
            used = database.scalar(sql.select(sql.func.sum(_LINKS.c.size))) or 0
            if used + size > self._most_bytes:
                log.warning("The link store is full, at %.1f MB.", used / 1e6)
                raise InputError(
                    "This server's link store is full, so it cannot take a new link; the ones "
                    "that it holds still open. A link that plays from the start needs no store."
                )
            allow(size)
            row = {"id": id_, "title": title, "description": description, "size": size}
            database.execute(_LINKS.insert().values(**row, body=body))
        return True

    @_with_deadline
    def get(self, id_: str) -> bytes | None:
        with self._transaction() as database:
            body: bytes | None = database.scalar(sql.select(_LINKS.c.body).filter_by(id=id_))
        return body

    @_with_deadline
    def preview(self, id_: str) -> Preview | None:
        with self._transaction() as database:
            query = sql.select(_LINKS.c.title, _LINKS.c.description).filter_by(id=id_)
            row = database.execute(query).first()
        return Preview(*row) if row else None

    @_with_deadline
    def delete(self, id_: str) -> int:
        """Returns the bytes that are freed."""
        with self._transaction() as database:
            size: int | None = database.scalar(sql.select(_LINKS.c.size).filter_by(id=id_))
            database.execute(_LINKS.delete().where(_LINKS.c.id == id_))
        return size or 0

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        try:
            self._engine = self._engine or self._open()
            with self._engine.begin() as database:
                yield database
        except SQLAlchemyError as error:
            log.error("The link store failed: %s.", type(error).__name__)
            raise StoreDownError(_DOWN) from None

    def _open(self) -> sql.Engine:
        engine = _engine(self._url)
        with engine.begin() as database:
            # Workers start together; the lock makes them take turns at creating the tables.
            is_sqlite = engine.name == "sqlite"
            database.exec_driver_sql(
                "BEGIN IMMEDIATE" if is_sqlite else "SELECT pg_advisory_xact_lock(1)"
            )
            _SCHEMA.create_all(database)
            version = database.scalar(sql.select(_STORE.c.version))
            if version is None:
                database.execute(_STORE.insert().values(id=1, version=_VERSION))
            elif version > _VERSION:
                raise InputError("The link store comes from a newer release. Upgrade to open it.")
        return engine
