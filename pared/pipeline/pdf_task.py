"""What a worker process does for a PDF that is wanted as text."""

import hashlib

from extractors.document import HTML
from extractors.settings import Effort
from extractors.views.pdf.parts import PdfPart, parse_part
from monitor.units import format_size
from pared.http.bodies import Body
from pared.http.codings import decode, encode
from pared.pipeline.tasks import DECODED, Result
from pared_i18n.languages import Language


def rewrite_pdf(
    body: Body, url: str, part: str, webp: bool, language: Language, coding: str, effort: Effort
) -> Result:
    from extractors.views.pdf.view import show_pdf

    plain, wanted = decode(body.data, body.coding), parse_part(part) or PdfPart(1)
    data, media_type = show_pdf(plain, url, wanted, format_size(len(body.data)), webp=webp, language=language)
    tag = hashlib.sha256(data).hexdigest()[:12]
    if media_type != HTML:
        return Result(Body(data, media_type), tag)
    coding = "" if coding == DECODED else coding
    return Result(Body(encode(data, coding, effort), HTML, coding, "utf-8"), tag)
