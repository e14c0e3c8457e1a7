"""Recode one picture for one screen.

The result is clearly smaller than the original, or there is none. A picture whose natural size a layout may
depend on keeps that size. If it has more pixels than the screen shows, it is compressed more coarsely, or
scaled down with Exif data that tells the browser its old size. One whose displayed size is unknown stays
legible at its natural size, and a lossless one that a script may read keeps its values.
"""

import math
import re
from io import BytesIO

from PIL import Image

from extractors.images import animation, colour, decode, encode
from extractors.images.decode import Size
from extractors.images.options import DisplaySize, ImageOptions, Picture, useful_density
from extractors.images.svg import is_svg, shrink_svg

EVERY_PIXEL_COUNTS = re.compile(
    r"sprite|captcha|qr.?code|barcode|(?<![a-z])(qr|tiles?)(?![a-z])|/\d{1,2}/\d+/\d+(@2x)?\.\w+$",
    re.IGNORECASE,
)
MIN_BYTES, MIN_ANIMATION_BYTES, MIN_SAVING = 400, 16_000, 0.1
MOST_SPARE = 2.5
"""Past this many pixels for each one shown, a small JPEG beats a coarse AVIF of the natural size."""
LARGEST_UNKNOWN = 2048
"""A photograph of unknown displayed size keeps at least a square of this side in pixels, if it has them."""
SMALLEST_SHEET = 240
"""Print in a narrower box than this is a thumbnail, which nobody tries to read."""
LARGEST_EXACT = 4_000_000
"""Pixels past which lossless recoding takes too long for its gain."""
WORTH_SCALING = 0.9
"""A picture that needs more than this share of its width keeps all of it."""
TALLEST_BANNER = 0.9
"""The most height that is guessed for a box, as a share of its width."""


def shrink_picture(data: bytes, wanted: ImageOptions) -> Picture | None:
    """None means that the original should be sent: it is broken, too large, or as good as it gets."""
    if len(data) < MIN_BYTES:
        return None
    try:
        found = shrink_svg(data, wanted, shrink_picture) if is_svg(data) else _shrink_raster(data, wanted)
    except decode.ERRORS:
        return None
    saving = 0 if wanted.grey else MIN_SAVING
    return found if found and len(found.data) < len(data) * (1 - saving) else None


def needed_scale(natural: Size, shown: DisplaySize, wanted: ImageOptions) -> float:
    """The share of its width that the picture needs to cover its box.

    Where the box's height is unknown, a wide picture is taken for a banner that is cropped at the sides.
    """
    width, height = natural
    box_width = shown.width or wanted.screen
    box_height = shown.height or box_width * min(width / height / 4, TALLEST_BANNER)
    scale = max(box_width / width, box_height / height) * useful_density(wanted.quality, wanted.density)
    return 1 if shown.whole or scale > WORTH_SCALING else scale


def _magnification(natural: Size, shown: DisplaySize, wanted: ImageOptions) -> float:
    """The screen's pixels for each of the picture's, up to two. They magnify its errors too."""
    across = shown.width or min(natural[0], wanted.screen)
    return min(2, max(1, across * useful_density(wanted.quality, wanted.density) / natural[0]))


def legible_scale(natural: Size) -> float:
    """The share of its width that a picture keeps if it may be shown at its natural size."""
    return LARGEST_UNKNOWN / math.sqrt(natural[0] * natural[1])


def must_stay_exact(image: Image.Image, data: bytes, wanted: ImageOptions) -> bool:
    is_lossless = image.format in ("PNG", "GIF", "BMP") or (image.format == "WEBP" and b"VP8L" in data[:64])
    return wanted.readable and is_lossless and not decode.is_animated(image)


def _recoded_exactly(image: Image.Image, data: bytes, wanted: ImageOptions) -> Picture | None:
    is_deep = image.format == "PNG" and data[24] > 8
    if (
        is_deep
        or colour.is_managed(image)
        or "exif" in image.info
        or image.width * image.height > LARGEST_EXACT
    ):
        return None
    return encode.exact(image, wanted) if encode.accepts(wanted, encode.WEBP, image.size) else None


def _shrink_raster(data: bytes, wanted: ImageOptions) -> Picture | None:
    image = decode.open_picture(data)
    if image is None:
        return None
    if must_stay_exact(image, data, wanted):
        return _recoded_exactly(image, data, wanted)
    shown = wanted.shown or DisplaySize(fixed=not wanted.embedded)
    if EVERY_PIXEL_COUNTS.search(wanted.name) and not (shown.fixed and shown.width):
        shown = DisplaySize(whole=True)
    natural = decode.natural_size(image)
    scale = needed_scale(natural, shown, wanted)
    kept = min(1, max(scale, shown.least / natural[0])) if shown.fixed else 1
    fitted, size = decode.scaled(natural, scale), decode.scaled(natural, kept)
    spare = size[0] / fitted[0] if scale < 1 else 1 / _magnification(natural, shown, wanted)
    quality = encode.avif_quality(size, spare, wanted)

    is_animated = decode.is_animated(image)
    if is_animated and len(data) < MIN_ANIMATION_BYTES:
        return None
    if is_animated and not shown.linked:
        takes_webp = encode.accepts(wanted, encode.WEBP, size)
        return animation.recode(image, size, quality, wanted.grey) if takes_webp else None

    modern = any(encode.accepts(wanted, kind, size) for kind in (encode.AVIF, encode.WEBP))
    by_exif = size[0] / fitted[0] > (MOST_SPARE if modern else 1)
    if by_exif and not (shown.width or shown.fixed):
        scale = max(scale, legible_scale(natural))
        fitted, by_exif = decode.scaled(natural, min(1, scale)), scale < (0.6 if modern else 1)
    was_jpeg = image.format in ("JPEG", "MPO")
    still = decode.pixels(image, scale if by_exif else kept)
    drawing = not was_jpeg and decode.is_drawing(still)
    may_be_studied = wanted.embedded and not is_animated and not 0 < shown.width < SMALLEST_SHEET
    if may_be_studied and decode.is_print(still):
        # Its reader will scroll across it or zoom in.
        size = decode.scaled(natural, min(1, legible_scale(natural))) if shown.fixed else natural
        least = encode.PRINT_QUALITY + encode.QUALITY_OFFSET[wanted.quality] - drawing * encode.DRAWING_BONUS
        quality, by_exif = max(quality, least), False
        if still.width < size[0]:
            still = decode.pixels(Image.open(BytesIO(data)), size[0] / natural[0])
    if wanted.grey:
        still = still.convert("LA" if still.mode == "RGBA" else "L").convert(still.mode)
    if is_animated:
        still = animation.with_play_symbol(still)
    if drawing:
        return _shrink_drawing(
            still, size, quality if shown.width else encode.avif_quality(size, 1, wanted), wanted
        )
    if by_exif and still.mode == "RGB":
        return encode.jpeg(_resized(still, fitted), encode.avif_quality(fitted, 1, wanted), natural)
    # At half resolution, the colours of an icon's thin stripes would run together.
    is_icon = not was_jpeg and size[0] * size[1] <= encode.SMALLEST_AREA
    return encode.lossy(_resized(still, size), quality, wanted, sharp=is_icon)


def _shrink_drawing(still: Image.Image, size: Size, quality: float, wanted: ImageOptions) -> Picture:
    """Scaling adds colours, so a flat drawing may be smallest at its natural size. Two tones stay exact."""
    if still.getcolors(2):
        return encode.paletted(still, wanted)
    fitted = _resized(still, size)
    choices = [encode.paletted(still, wanted)] if still.getcolors(256) else []
    if encode.accepts(wanted, encode.AVIF, size):
        choices.append(encode.lossy(fitted, quality + encode.DRAWING_BONUS, wanted, sharp=True))
    elif fitted is not still or not choices:
        choices.append(encode.paletted(fitted, wanted))
    return min(choices, key=lambda choice: len(choice.data))


def _resized(image: Image.Image, size: Size) -> Image.Image:
    return image if image.size == size else image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
