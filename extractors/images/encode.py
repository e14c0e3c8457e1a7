"""Pixels to bytes, in the best format that the client accepts. Transparency always survives."""

import math
from bisect import bisect
from io import BytesIO
from typing import Any

from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from extractors.images.decode import Size
from extractors.images.options import ImageOptions, Picture
from extractors.settings import Effort, Quality

AVIF, WEBP = "image/avif", "image/webp"
LONGEST_SIDE = 16383  # WebP's limit, and below that of AVIF decoders
QUALITY_OFFSET = {Quality.LOW: -10, Quality.MEDIUM: 0, Quality.HIGH: 18}
BASE_QUALITY, BASE_AREA, SMALLEST_AREA, LARGEST_AREA = 40, 2**17, 2**12, 2**19
PER_HALVED_AREA, PER_DOUBLED_AREA, PER_DOUBLED_SPARE = 5.5, 3, 14
LEAST_QUALITY = 24
"""Below this, flat colours shift and small print blurs."""
SPEEDS = {Effort.REDUCED: 8, Effort.MINIMAL: 9}
FASTER_FROM = (400_000, 1_200_000, 3_000_000)
"""The areas from which the AVIF encoder goes one step faster."""
DRAWING_BONUS = 12
PRINT_QUALITY = 40
_STILL = {"color:tune": "iq"}
"""libaom's tuning for still pictures, which weighs colour too."""
_PHOTOGRAPH = _STILL | {"color:enable-palette": "0", "color:enable-intrabc": "0"}
"""The tools for screen content take a tenth of the time, and gain nothing here."""


def save(image: Image.Image, kind: str, **options: Any) -> Picture:
    out = BytesIO()
    image.save(out, kind, **options)
    return Picture(out.getvalue(), f"image/{kind.lower()}")


def accepts(wanted: ImageOptions, media_type: str, size: Size) -> bool:
    return media_type in wanted.formats and max(size) <= LONGEST_SIDE


def avif_quality(size: Size, spare: float, wanted: ImageOptions) -> float:
    """Quality on AVIF's scale, for a picture with `spare` times the width that the screen will show.

    Small pictures get more, since it costs few bytes there. Spare pixels get less, since the browser
    averages their errors away when it scales them down, and a picture that it scales up gets more.
    """
    seen = min(max(size[0] * size[1] / spare**2, SMALLEST_AREA), LARGEST_AREA)
    for_size = (PER_HALVED_AREA if seen < BASE_AREA else PER_DOUBLED_AREA) * math.log2(BASE_AREA / seen)
    usual = max(LEAST_QUALITY, BASE_QUALITY + for_size - PER_DOUBLED_SPARE * math.log2(spare))
    return usual + QUALITY_OFFSET[wanted.quality]


def lossy(image: Image.Image, quality: float, wanted: ImageOptions, *, sharp: bool = False) -> Picture:
    """`sharp` keeps colour at full resolution, for thin lines and text."""
    if accepts(wanted, AVIF, image.size):
        # The fastest setting doubles the size of flat areas and of transparency.
        speed = max(6 + bisect(FASTER_FROM, image.width * image.height), SPEEDS.get(wanted.effort, 0))
        return save(
            image,
            "AVIF",
            quality=round(quality),
            speed=min(speed, 8) if sharp or image.mode == "RGBA" else speed,
            subsampling="4:4:4" if sharp else "4:2:0",
            max_threads=1,
            advanced=_STILL if sharp else _PHOTOGRAPH,
        )
    if accepts(wanted, WEBP, image.size):
        effort = 1 if wanted.effort is not Effort.FULL else 4
        return save(image, "WEBP", quality=min(90, quality * 1.3), alpha_quality=70, method=effort)
    return paletted(image, wanted) if image.mode == "RGBA" else jpeg(image, quality, image.size, sharp=sharp)


def jpeg(
    image: Image.Image, quality: float, natural: Size, *, progressive: bool = True, sharp: bool = False
) -> Picture:
    """A JPEG that browsers lay out at `natural`, by HTML's density correction from Exif.

    A `progressive` one is a little smaller, and takes twice as long to make.
    """
    options: dict[str, Any] = {"subsampling": "4:4:4"} if sharp else {}
    if natural != image.size:
        exif = Image.Exif()
        exif[ExifTags.Base.ResolutionUnit] = 2
        exif[ExifTags.Base.XResolution] = IFDRational(72 * image.width, natural[0])
        exif[ExifTags.Base.YResolution] = IFDRational(72 * image.height, natural[1])
        stated = exif.get_ifd(ExifTags.IFD.Exif)
        stated[ExifTags.Base.ExifImageWidth], stated[ExifTags.Base.ExifImageHeight] = natural
        options["exif"] = exif.tobytes()
    quality = round(min(90, max(25, quality + 9)))
    return save(image, "JPEG", quality=quality, optimize=True, progressive=progressive, **options)


def paletted(image: Image.Image, wanted: ImageOptions) -> Picture:
    """Flat colours with exact edges. An opaque picture of up to 256 colours loses nothing."""
    colours = image.getcolors(256)
    exact = Image.Quantize.MEDIANCUT if image.mode == "RGB" else Image.Quantize.FASTOCTREE
    if accepts(wanted, WEBP, image.size):
        flat = image if colours else image.quantize(256, Image.Quantize.FASTOCTREE).convert(image.mode)
        return save(
            flat, "WEBP", lossless=True, quality=30, method=1 if wanted.effort is not Effort.FULL else 4
        )
    flat = image.quantize(len(colours), exact) if colours else image.quantize(256, Image.Quantize.FASTOCTREE)
    return save(flat, "PNG", optimize=wanted.effort is Effort.FULL)


def exact(image: Image.Image, wanted: ImageOptions) -> Picture:
    """Every value as it is, even under full transparency."""
    mode = "RGBA" if image.has_transparency_data else "RGB"
    effort = 1 if wanted.effort is Effort.FULL else 0
    return save(image.convert(mode), "WEBP", lossless=True, exact=True, quality=20, method=effort)
