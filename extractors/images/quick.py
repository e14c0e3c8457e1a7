"""Most of the saving on a picture for a tenth of the work, for when users are waiting for the CPU."""

from extractors.images import decode, encode
from extractors.images.options import DisplaySize, ImageOptions, Picture
from extractors.images.shrink import (
    EVERY_PIXEL_COUNTS,
    MIN_SAVING,
    legible_scale,
    must_stay_exact,
    needed_scale,
)

WORTH_DECODING = {"JPEG": 0, "WEBP": 0.06}
"""Bytes for each pixel. In a lossless format, what takes under half a byte is a drawing."""


def shrink_quickly(data: bytes, wanted: ImageOptions) -> Picture | None:
    """A photograph becomes a JPEG, scaled by a whole factor and laid out at its old size. All else stays."""
    try:
        return _as_jpeg(data, wanted)
    except decode.ERRORS:
        return None


def _as_jpeg(data: bytes, wanted: ImageOptions) -> Picture | None:
    image = decode.open_picture(data)
    if image is None or decode.is_animated(image) or EVERY_PIXEL_COUNTS.search(wanted.name):
        return None
    if must_stay_exact(image, data, wanted):
        return None
    if len(data) < WORTH_DECODING.get(image.format or "", 0.5) * image.width * image.height:
        return None
    natural = decode.natural_size(image)
    shown = wanted.shown or DisplaySize()
    scale = needed_scale(natural, shown, wanted) * 0.8
    if wanted.embedded and not shown.width:
        scale = min(1, max(scale, legible_scale(natural)))
    if image.format == "WEBP" and scale > 0.5:
        return None  # It is slow to decode, and a JPEG of as many pixels would be little smaller.
    still = decode.pixels(image, scale)
    if still.mode != "RGB" or (scale < 0.5 and decode.is_print(still)):
        return None
    still = still.reduce(max(1, int(still.width / natural[0] / scale)))
    small = encode.jpeg(still, encode.avif_quality(still.size, 1, wanted), natural, progressive=False)
    return small if len(small.data) < len(data) * (1 - MIN_SAVING) else None
