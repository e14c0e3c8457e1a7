"""The address that a user typed into a form of the portal, with the scheme that its site speaks."""

from pared.net.client import FETCH_ERRORS, describe_failure, fetch, open_client
from pared.net.route import Route
from pared.users.typed_urls import is_guessed_https, typed_url

_WITHOUT_HTTPS = ("it refused the connection", "it does not speak TLS")


async def with_scheme(typed: str, route: Route) -> str:
    """Plain HTTP is chosen only if no scheme was typed, and the site has no HTTPS at all."""
    if not is_guessed_https(typed):
        return typed
    url = typed_url(typed)
    try:
        async with open_client(route) as client:
            client.follow_redirects = False
            await fetch(client, url, method="HEAD", seconds=10)
    except (*FETCH_ERRORS, ValueError) as error:
        if describe_failure(error) in _WITHOUT_HTTPS:
            return url.replace("https:", "http:", 1)
    return url
