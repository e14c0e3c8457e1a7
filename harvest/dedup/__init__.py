"""Telling new records from those already seen."""

from harvest.dedup.seen import Seen

__all__ = ["Seen"]
