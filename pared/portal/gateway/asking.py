"""The gateway's question before a large download."""

from extractors.filters.sanitizer import gate_path
from pared.http.notices import Notice
from pared.net.client import LARGEST
from pared.pipeline.messages import Request, Response
from pared.pipeline.remote_files import ask_again, file_of, untouched
from pared.portal.components import Components
from pared.portal.download_question import Question, is_large


async def question_about(
    proxy: Components, wanted: Request, response: Response, prefix: str
) -> Notice | None:
    """For a response whose body has not been read. `prefix` begins the gateway's links."""
    file, governor = file_of(wanted.url, response.headers), proxy.governor
    left = None if governor.is_unbilled else governor.bytes_left(wanted.user)
    if (
        response.status != 200
        or wanted.method != "GET"
        or file.size > LARGEST
        or not is_large(file.size, left)
    ):
        return None
    again = await ask_again(
        proxy.fetcher, untouched(wanted.url, wanted.headers, wanted.user), response.headers
    )
    return Question(gate_path(prefix, wanted.url), file, left).notice() if again else None
