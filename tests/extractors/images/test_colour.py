"""Decoded colours, against what Chromium shows."""

import random
import struct
from io import BytesIO
from itertools import product

import pytest
from PIL import Image, ImageChops, ImageStat, PngImagePlugin

from extractors.images.decode import open_picture, pixels
from extractors.images.options import ImageOptions
from extractors.images.shrink import shrink_picture
from tests.samples import data_uri, saved

SHOWN = """async address => {
    const image = Object.assign(new Image, {src: address});
    const canvas = new OffscreenCanvas(8, 8).getContext("2d");
    await image.decode();
    canvas.drawImage(image, 0, 0);
    return [...canvas.getImageData(1, 1, 1, 1).data].slice(0, 3);
}"""
SRGB = (b"cHRM", struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000))


def gamma(value):
    return b"gAMA", struct.pack(">I", round(value * 100_000))


def linear_grey_profile():
    white = struct.pack(">3i", 63190, 65536, 54061)
    tags = struct.pack(">I4sII4sII", 2, b"wtpt", 156, 20, b"kTRC", 176, 12)
    head = struct.pack(">I4xI4s4s4s12x4s28x", 188, 0x02100000, b"mntr", b"GRAY", b"XYZ ", b"acsp") + white
    return head.ljust(128, b"\0") + tags + b"XYZ \0\0\0\0" + white + b"curv" + bytes(8)


def picture(mode, *chunks, kind="PNG", **options):
    info = PngImagePlugin.PngInfo()
    for chunk in chunks:
        info.add(*chunk)
    image = Image.new(mode, (8, 8), 20_000) if mode == "I;16" else Image.new("RGB", (8, 8), (128, 60, 20))
    return saved(image.convert(mode), kind, pnginfo=info, **options)


def test_colours_are_those_that_chromium_shows(chromium):
    grey, tab = linear_grey_profile(), chromium.new_page()
    for data in (
        *(picture(mode, gamma(1)) for mode in ("RGB", "RGBA", "L", "P", "I;16")),
        *(picture("RGB", gamma(value)) for value in (0.35, 1 / 2.2, 0.47, 0.48, 1 / 1.8)),
        picture("RGB", gamma(1 / 2.2), SRGB),
        picture("RGB", gamma(1), (b"sRGB", b"\0")),
        picture("RGB", gamma(1), icc_profile=b"not a profile"),
        *(picture(mode, kind=kind, icc_profile=grey) for mode in ("L", "RGB") for kind in ("PNG", "JPEG")),
    ):
        expected = tab.evaluate(SHOWN, data_uri(data, "image/png"))
        assert pixels(open_picture(data)).getpixel((1, 1)) == pytest.approx(expected, abs=1), data


@pytest.mark.parametrize(
    "chunk",
    [
        (b"cICP", bytes([9, 16, 0, 1])),
        (b"cHRM", struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)),
    ],
)
def test_a_wide_gamut_without_a_profile_is_left_to_the_browser(chunk):
    assert open_picture(picture("RGB", gamma(1 / 2.2), chunk)) is None


@pytest.mark.parametrize("formats", [{"image/avif"}, set()])
def test_an_icon_keeps_the_colours_of_its_thin_stripes(formats):
    icon, chance = Image.new("RGB", (48, 48)), random.Random(0)
    for x, y in product(range(48), repeat=2):
        shade = chance.randrange(215, 256), chance.randrange(40), chance.randrange(40)
        icon.putpixel((x, y), shade if x % 2 else shade[::-1])
    made = shrink_picture(saved(icon, "PNG"), ImageOptions(formats=frozenset(formats)))
    difference = ImageChops.difference(Image.open(BytesIO(made.data)).convert("RGB"), icon)
    assert max(ImageStat.Stat(difference).mean) < 15
