"""What a long-running process sets up first."""

import gc
import logging
import resource
from contextlib import suppress

from pared.config import Config

MOST_FILES = 65_536


def prepare_process(config: Config) -> None:
    gc.freeze()  # Modules live to the end; scanning them would stall requests and slow the exit.
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("pared").setLevel(logging.DEBUG if config.verbose else logging.WARNING)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, MOST_FILES)), hard))
