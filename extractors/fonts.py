"""Web fonts: text faces go, icon fonts stay."""

from io import BytesIO


def reduce_font(data: bytes, used: frozenset[int] | None) -> bytes | None:
    from fontTools.ttLib import TTFont

    points = TTFont(BytesIO(data), lazy=True).getBestCmap()
    return None if sum(0xE000 <= point <= 0xF8FF for point in points) * 3 > len(points) else b""
