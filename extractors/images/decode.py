"""Untrusted bytes to pixels as a browser shows them: upright, in sRGB, eight bits deep."""

from io import BytesIO

from PIL import ExifTags, Image, ImageOps
from PIL.AvifImagePlugin import AvifImageFile
from PIL.WebPImagePlugin import WebPImageFile

from extractors.images import colour

MAX_PIXELS = 50_400_000  # what cameras sell as 50 megapixels
FORMATS = ("JPEG", "PNG", "GIF", WebPImageFile.format, AvifImageFile.format, "BMP")
"""Importing those two plugins by name spares each worker from loading all of Pillow's."""
DRAWING_COLOURS, DRAWING_SHARE = 16, 0.85
PAPER_SHARE, INK_CONTRAST = 0.55, 32
ERRORS = (OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError)
"""What Pillow and lxml raise for a broken picture."""

type Size = tuple[int, int]


def open_picture(data: bytes) -> Image.Image | None:
    """Reads the header. None if it is too large, or states a density or colours that recoding would lose."""
    image = Image.open(BytesIO(data), formats=FORMATS)
    if image.width * image.height > MAX_PIXELS or not colour.is_convertible(image, data):
        return None
    if image.format == "JPEG":
        exif = image.getexif()
        stated = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ExifImageWidth)
        resolution = exif.get(ExifTags.Base.XResolution)
        if resolution and stated != image.width and stated == round(image.width * 72 / resolution):
            return None
    return image


def is_animated(image: Image.Image) -> bool:
    return image.format != "MPO" and getattr(image, "is_animated", False)


def _orientation(image: Image.Image) -> int:
    """Browsers ignore the orientation of a WebP, and one that only XMP states, which Pillow would obey."""
    exif = Image.Exif()
    if image.format != "WEBP":
        exif.load(image.info.get("exif", b""))
    orientation: int = exif.get(ExifTags.Base.Orientation, 1)
    return orientation


def natural_size(image: Image.Image) -> Size:
    return (image.height, image.width) if _orientation(image) in (5, 6, 7, 8) else image.size


def scaled(size: Size, scale: float) -> Size:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def pixels(image: Image.Image, scale: float = 1) -> Image.Image:
    """RGB, or RGBA if anything is transparent, without metadata. A JPEG may come reduced, down to `scale`."""
    image.draft(None, scaled(image.size, scale))
    if _orientation(image) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        image = _eight_bits(image)
    image = colour.in_srgb(image)
    if image.mode == "RGBA" and image.getchannel("A").getextrema() == (255, 255):
        image = image.convert("RGB")
    image.info = {}
    return image


def _eight_bits(deep: Image.Image) -> Image.Image:
    wide = deep.convert("I")
    grey = wide.point([value >> 8 for value in range(1 << 16)], "L")
    if (clear := deep.info.get("transparency")) is not None:
        grey.putalpha(wide.point([0 if value == clear else 255 for value in range(1 << 16)], "L"))
    grey.info = {name: value for name, value in deep.info.items() if name != "transparency"}
    return grey


def is_drawing(image: Image.Image) -> bool:
    """Whether a few flat colours fill most of it, as in a logo, a chart or a screenshot."""
    sample = image.resize((min(image.width, 128), min(image.height, 128)), Image.Resampling.NEAREST)
    if sample.mode == "RGBA":
        sample = sample.convert("RGBa")
    counts = sorted(count for count, _ in sample.getcolors(128 * 128) or ())
    return sum(counts[-DRAWING_COLOURS:]) >= DRAWING_SHARE * sum(counts)


def is_print(image: Image.Image) -> bool:
    """Whether it is mostly plain paper with thin strokes on it, as a timetable or a scanned page is."""
    grey = image.convert("L")
    counts = grey.histogram()
    paper = counts.index(max(counts))
    if sum(counts[max(0, paper - INK_CONTRAST) : paper + INK_CONTRAST]) < PAPER_SHARE * sum(counts):
        return False
    ink = grey.point([255 * (abs(level - paper) > INK_CONTRAST) for level in range(256)])
    blocks = ink.reduce(max(4, image.width // 160)).histogram()
    inked, solid = sum(blocks[16:]), sum(blocks[240:])
    return inked > 0.1 * sum(blocks) and solid < 0.15 * inked
