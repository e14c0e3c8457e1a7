"""Opening what is kept in the data folder, with failures as messages."""

from pathlib import Path
from typing import TYPE_CHECKING

from extractors.maps.vocabulary import Vocabulary
from pared.config import Config
from pared.faults import StopError

if TYPE_CHECKING:
    from store.database import Database


def open_database(config: Config) -> "Database":
    from sqlalchemy.exc import SQLAlchemyError

    from store.database import Database, NewerDatabaseError

    try:
        return Database.in_folder(config.data_dir, config.database_url)
    except OSError as error:
        raise StopError(f"cannot use the data-dir {config.data_dir}: {error.strerror}") from None
    except (SQLAlchemyError, NewerDatabaseError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise StopError(f"cannot open the database: {cause}") from None


def vocabularies(config: Config) -> tuple[Vocabulary, ...]:
    from pipeline.vocabularies import read_vocabulary

    try:
        return tuple(map(read_vocabulary, config.display_vocabulary))
    except ValueError as error:
        raise StopError(str(error)) from None


def compiled_lists(config: Config) -> Path:
    from pipeline.filter_lists import ListError, compile_lists

    try:
        return compile_lists(config.data_dir, config.filter_list)
    except ListError as error:
        raise StopError(str(error)) from None
    except OSError as error:
        raise StopError(f"cannot use the data-dir {config.data_dir}: {error.strerror}") from None
