import random
import struct
import zlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageChops, ImageCms, ImageDraw, ImageStat

from extractors.images.options import DisplaySize, ImageOptions
from extractors.images.shrink import needed_scale, shrink_picture
from extractors.settings import Quality
from tests.samples import animation, data_uri, drawing, opened, photo, saved

MODERN = ImageOptions(frozenset({"image/avif", "image/webp"}), embedded=True)
WEBP = replace(MODERN, formats=frozenset({"image/webp"}))
OLD = replace(MODERN, formats=frozenset())
CLIENTS = pytest.mark.parametrize("wanted", [MODERN, WEBP, OLD], ids=["avif", "webp", "old"])


def shrunk(data, wanted=MODERN, **changes):
    result = shrink_picture(data, replace(wanted, **changes))
    assert len(result.data) < len(data)
    image = opened(result.data)
    assert Image.MIME[image.format] == result.media_type
    return image


def difference(one, other):
    """The mean error of a channel, out of 255."""
    other = other.convert("RGB").resize(one.size, Image.Resampling.LANCZOS)
    return max(ImageStat.Stat(ImageChops.difference(one.convert("RGB"), other)).mean)


@pytest.mark.parametrize(("wanted", "kind"), [(MODERN, "AVIF"), (WEBP, "WEBP"), (OLD, "JPEG")])
def test_a_photo_gets_the_best_format_and_fits_its_box(wanted, kind):
    image = shrunk(saved(photo()), wanted, shown=DisplaySize(200, 150, fixed=True))
    assert image.format == kind
    assert 200 <= image.width <= 400
    assert difference(image, photo()) < 10


def test_a_picture_opened_by_itself_fits_the_screen():
    assert 360 <= shrunk(saved(photo(1600, 1200)), embedded=False).width <= 720


def test_a_wide_banner_keeps_the_height_that_a_cropping_box_needs():
    assert needed_scale((2000, 400), DisplaySize(360, 300, fixed=True), MODERN) == 1
    assert needed_scale((2000, 400), DisplaySize(), MODERN) == 1
    assert needed_scale((2000, 1500), DisplaySize(), MODERN) < 0.5


def test_quality_steps_and_grey():
    data = saved(photo(400, 300))
    sizes = [len(shrink_picture(data, replace(MODERN, quality=step)).data) for step in Quality]
    assert sizes == sorted(set(sizes))
    assert shrunk(data, grey=True).convert("RGB").convert("HSV").getchannel("S").getextrema()[1] < 12


@CLIENTS
def test_transparency_survives(wanted):
    cut_out = photo(300, 200).convert("RGBA")
    cut_out.paste((0, 0, 0, 0), (0, 0, 150, 200))
    image = shrunk(saved(cut_out, "PNG"), wanted).convert("RGBA")
    assert image.getpixel((20, 100))[3] < 4
    assert image.getpixel((280, 100))[3] > 250


@pytest.mark.parametrize("orientation", range(2, 9))
def test_exif_rotation_is_applied(orientation):
    from PIL.ImageOps import exif_transpose

    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data = saved(photo(300, 200), exif=exif)
    image, upright = exif_transpose(shrunk(data, WEBP)), exif_transpose(opened(data))
    assert image.size == upright.size
    assert difference(image, upright) < 10


def test_an_orientation_in_xmp_alone_is_ignored():
    xmp = b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'
    assert shrunk(saved(photo(300, 200), xmp=xmp)).size == (300, 200)


@pytest.mark.parametrize("shown", [None, DisplaySize(360, fixed=True)])
def test_small_print_stays_legible_and_its_paper_keeps_its_colour(shown):
    sheet = Image.new("RGB", (1400, 700), "#f4f0e6")
    for row in range(25):
        ImageDraw.Draw(sheet).text((9, row * 27), f"{row * 7919:08} " * 12, "#222", font_size=18)
    image = shrunk(saved(sheet), shown=shown)
    assert image.size == sheet.size
    assert difference(image, sheet) < 7
    assert image.getpixel((1390, 350)) == pytest.approx((0xF4, 0xF0, 0xE6), abs=3)


def test_cmyk_keeps_its_colours():
    assert difference(shrunk(saved(photo(300, 200).convert("CMYK"))), photo(300, 200)) < 10


def test_sixteen_bits_keep_their_tones():
    grey = photo(300, 200).convert("L")
    deep = grey.convert("I").point(lambda value: value * 257).convert("I;16")
    assert difference(shrunk(saved(deep, "PNG")), grey) < 8


def test_a_colour_profile_is_applied_or_ignored_but_never_kept():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for profile in (srgb, b"not a profile"):
        image = shrunk(saved(photo(300, 200), icc_profile=profile))
        assert not image.info.get("icc_profile")
        assert difference(image, photo(300, 200)) < 10


def test_an_animation_is_stilled_only_where_the_page_leads_to_the_original():
    data = animation(loop=0)
    assert getattr(shrunk(data, shown=DisplaySize(linked=True)), "n_frames", 1) == 1
    moving = shrunk(data)
    assert (moving.n_frames, moving.size, moving.info["loop"]) == (6, (240, 160), 0)
    assert shrunk(animation()).info["loop"] == 1
    assert shrink_picture(data, OLD) is None


@CLIENTS
@pytest.mark.parametrize("name", ["/img/sprite.png", "/12/2048/1362.png", "/captcha.php", "/qr.png"])
def test_where_every_pixel_counts_the_dimensions_stay(wanted, name):
    image = shrunk(saved(photo(900, 300), "PNG"), wanted, name=name, embedded=False)
    assert image.size == (900, 300)
    assert difference(image, photo(900, 300)) < 10


@CLIENTS
def test_a_code_of_two_tones_stays_exact_whatever_its_name(wanted):
    cells = Image.frombytes("1", (64, 64), random.Random(4).randbytes(512))
    code = cells.resize((640, 640), Image.Resampling.NEAREST).convert("RGB")
    image = shrunk(saved(code, "PNG"), wanted, shown=DisplaySize(100, 100, fixed=True))
    assert image.size == code.size
    assert difference(image, code) == 0


@CLIENTS
def test_line_art_stays_sharp(wanted):
    assert difference(shrunk(saved(drawing(), "PNG"), wanted), drawing()) < 3


def test_what_is_small_already_is_left():
    assert shrink_picture(saved(photo(300, 200), "AVIF", quality=15), MODERN) is None
    assert shrink_picture(saved(Image.new("P", (1, 1)), "GIF"), MODERN) is None


def test_fifty_megapixels_are_shrunk_and_more_are_not_decoded():
    large = saved(Image.linear_gradient("L").resize((8160, 6120), Image.Resampling.NEAREST))
    assert shrunk(large, embedded=False).width <= 720
    header = b"IHDR" + struct.pack(">II5B", 9000, 9000, 8, 2, 0, 0, 0)
    bomb = bytearray(saved(photo(100, 100), "PNG"))
    bomb[12:33] = header + struct.pack(">I", zlib.crc32(header))
    assert shrink_picture(bytes(bomb), MODERN) is None


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "WEBP", "AVIF"])
def test_a_picture_cut_short_is_left(kind):
    data = saved(photo(300, 200), kind)
    assert shrink_picture(data[: len(data) // 2], MODERN) is None


@given(st.sampled_from(["JPEG", "PNG", "GIF", "WEBP", "BMP"]), st.integers(0, 500), st.binary(max_size=8))
def test_damage_gives_a_smaller_picture_or_none(kind, at, noise):
    data = saved(photo(48, 32), kind)
    result = shrink_picture(data[:at] + noise + data[at + len(noise) :], WEBP)
    assert result is None or (len(result.data) < len(data) and opened(result.data).load())


def test_svg_stays_a_drawing_without_notes_and_spare_digits():
    svg = f"""<?xml version="1.0"?><!-- made with an editor -->
    <svg xmlns="http://www.w3.org/2000/svg" xmlns:i="http://www.inkscape.org/namespaces/inkscape"
      viewBox="0 0 500 500" i:version="1"><metadata>notes</metadata>
      <path d="M10.123456 20.987654l.56789.12345"/>
      <text>two <tspan>words</tspan> more</text>
      <image width="400" height="300" href="{data_uri(saved(photo(400, 300)), "image/jpeg")}"/></svg>"""
    result = shrink_picture(svg.encode(), MODERN)
    text = result.data.decode()
    assert result.media_type == "image/svg+xml"
    assert 'd="M10.1 20.9l.6.1"' in text
    assert "two <tspan>words</tspan> more" in text
    assert "data:image/avif" in text
    assert not any(word in text for word in ("editor", "inkscape", "notes"))


def test_svg_reads_no_file(tmp_path):
    (secret := tmp_path / "secret").write_text("private")
    svg = f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{secret.as_uri()}">]><svg xmlns="http://www.w3.org/2000/svg">'
    assert shrink_picture(f"{svg}<!--{' ' * 900}--><text>&e;</text></svg>".encode(), MODERN) is None
