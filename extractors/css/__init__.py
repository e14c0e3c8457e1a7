"""A page's styles. Once it has no scripts its tree is final, and only the rules that can match it stay."""

from extractors.css.embedded import reduce_embedded_files
from extractors.css.inline import Styles, inline_styles, wanted_sheets
from extractors.css.markup import slim

__all__ = ["Styles", "inline_styles", "reduce_embedded_files", "slim", "wanted_sheets"]
