"""Colour as Chromium shows it: a picture's profile, or else a PNG's gamma, is applied, giving sRGB."""

import re
from contextlib import suppress
from io import BytesIO

from PIL import Image, ImageCms

SRGB_PRIMARIES = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
"""The white point and the three primaries, as a PNG's `cHRM` chunk lists them."""
USUAL_GAMMA, GAMMA_TOLERANCE = 1 / 2.2, 0.05
"""Browsers ignore a gamma this near to the usual one, unless primaries come with it."""
_CODE_POINTS = re.compile(rb"\0\0\0\x04cICP(.)(.)|colrnclx\0(.)\0(.)", re.DOTALL)
"""The primaries and the transfer function that a PNG or an AVIF names by the numbers of ITU-T H.273."""


def is_convertible(image: Image.Image, data: bytes) -> bool:
    """Wide gamut or HDR that is stated without a profile would be lost in recoding."""
    found = _CODE_POINTS.search(data, 0, 4096) if image.format in ("PNG", "AVIF") else None
    if found:
        primaries, transfer = (ord(number) for number in found.groups() if number)
        return primaries in (1, 2) and transfer in (2, 13)
    stated = image.info.get("chromaticity")
    if not stated or "icc_profile" in image.info or "srgb" in image.info:
        return True
    return all(abs(one - other) < 0.01 for one, other in zip(stated, SRGB_PRIMARIES, strict=True))


def is_managed(image: Image.Image) -> bool:
    """Whether a browser may show other values than those in the file."""
    return not image.info.keys().isdisjoint(("icc_profile", "gamma"))


def in_srgb(image: Image.Image) -> Image.Image:
    """RGB or RGBA, from any mode of eight bits."""
    stated = image.info
    plain = image.convert("RGBA" if image.has_transparency_data else "RGB")
    if profile := stated.get("icc_profile"):
        with suppress(ImageCms.PyCMSError, OSError):  # Browsers too ignore a profile that does not fit.
            return _with_profile(image, plain, ImageCms.ImageCmsProfile(BytesIO(profile)))
    gamma = 0 if "srgb" in stated else stated.get("gamma", 0)
    if gamma and ("chromaticity" in stated or abs(gamma / USUAL_GAMMA - 1) > GAMMA_TOLERANCE):
        return _with_curve(plain, [_encoded((level / 255) ** (1 / gamma)) for level in range(256)])
    return plain


def _with_profile(image: Image.Image, plain: Image.Image, profile: ImageCms.ImageCmsProfile) -> Image.Image:
    srgb = ImageCms.createProfile("sRGB")
    if image.mode == "CMYK":
        return ImageCms.profileToProfile(image, profile, srgb, outputMode="RGB") or plain
    if image.mode in ("1", "L", "LA") and profile.profile.xcolor_space == "GRAY":
        greys = Image.frombytes("L", (256, 1), bytes(range(256)))
        shown = ImageCms.profileToProfile(greys, profile, srgb, outputMode="RGB") or greys
        return _with_curve(plain, list(shown.convert("L").tobytes()))
    if (profile.profile.profile_description or "").startswith("sRGB"):
        return plain  # Most profiles are this one, and converting by it takes longer than decoding.
    return ImageCms.profileToProfile(plain, profile, srgb) or plain


def _with_curve(image: Image.Image, levels: list[int]) -> Image.Image:
    return image.point(levels * 3 + list(range(256)) * (image.mode == "RGBA"))


def _encoded(light: float) -> int:
    """The sRGB level of an amount of light between 0 and 1."""
    return round(255 * (12.92 * light if light <= 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055))
