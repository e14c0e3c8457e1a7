"""The database: SQLite in WAL mode unless a URL names another. Opening it brings its tables up to date."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate

from sqlalchemy import create_engine, event, inspect, text
from sqlalchemy.orm import DeclarativeBase, Session

MIGRATIONS = Path(__file__).with_name("migrations")


class Base(DeclarativeBase):
    """Of every table's model."""


class NewerDatabaseError(Exception):
    """A later release has changed the tables."""


class Database:
    def __init__(self, url: str) -> None:
        self.engine = create_engine(url, hide_parameters=True)
        if self.engine.dialect.name == "sqlite":
            event.listen(self.engine, "connect", _prepare_sqlite)
        self._migrate()

    @classmethod
    def in_folder(cls, folder: Path) -> "Database":
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = folder / "pared.db"
        if not file.exists():
            file.touch(mode=0o600)
        return cls(f"sqlite:///{file}")

    def call[**P, T](self, work: Callable[Concatenate[Session, P], T], *args: P.args, **named: P.kwargs) -> T:
        """Run `work(session, ...)` as one transaction."""
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            return work(session, *args, **named)

    async def run[**P, T](
        self, work: Callable[Concatenate[Session, P], T], *args: P.args, **named: P.kwargs
    ) -> T:
        """`call`, off the event loop."""
        return await asyncio.to_thread(lambda: self.call(work, *args, **named))

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        revisions = sorted(file.name.partition("_")[0] for file in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.engine.begin() as connection:
            if connection.dialect.name == "sqlite":
                # The driver would commit each table by itself; a half-done migration must roll back.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            current = None
            if inspect(connection).has_table("alembic_version"):
                current = connection.scalar(text("SELECT version_num FROM alembic_version"))
            if current == revisions[-1]:
                return
            if current and current not in revisions:
                raise NewerDatabaseError(
                    "the database was written by a later release of pared; upgrade pared"
                )

            from alembic import command
            from alembic.config import Config

            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def _prepare_sqlite(connection: Any, _record: object) -> None:
    for pragma in ("busy_timeout=10000", "journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
