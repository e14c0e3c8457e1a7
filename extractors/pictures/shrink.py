"""Recode one picture. The result is smaller than the original, or there is none."""

from io import BytesIO

from PIL import Image, ImageOps

from extractors.pictures.wanted import Picture, Wanted


def shrink_picture(data: bytes, wanted: Wanted) -> Picture | None:
    if "image/avif" not in wanted.formats or data.lstrip().startswith(b"<"):
        return None
    image = ImageOps.exif_transpose(Image.open(BytesIO(data)))
    out = BytesIO()
    image.convert("RGBA").save(out, "AVIF", quality=35, speed=9)
    return Picture(out.getvalue(), "image/avif") if out.tell() < len(data) else None
