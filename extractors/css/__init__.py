"""Styles of a page whose scripts are gone, so that its tree is final."""

from extractors.css.inline import Styles, inline_styles, wanted_sheets
from extractors.css.markup import slim

__all__ = ["Styles", "inline_styles", "slim", "wanted_sheets"]
