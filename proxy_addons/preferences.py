"""Reads the user's preferences, and takes `Sec-Pared-Prefs` out of the request."""

from dataclasses import dataclass

from sqlalchemy.exc import SQLAlchemyError

from pipeline.prefs_header import HEADER, parse_change
from pipeline.users import Users
from proxy_addons.exchange import Flow


@dataclass
class ReadPreferences:
    users: Users

    async def requestheaders(self, flow: Flow) -> None:
        exchange = flow.exchange
        exchange.preferences = exchange.stored_preferences = await self.users.preferences(exchange.user)
        header = exchange.headers.get(HEADER)
        if header is None:
            return
        del flow.request.headers[HEADER]
        try:
            change = parse_change(header)
            exchange.preferences = change.applied_to(exchange.preferences)
            if not change.once and exchange.preferences != exchange.stored_preferences:
                exchange.stored_preferences = await self.users.change(exchange.user, change.applied_to)
        except ValueError as fault:
            exchange.fault = f"Sec-Pared-Prefs: {fault}"
        except SQLAlchemyError:
            exchange.fault = "Sec-Pared-Prefs: applied once only, since the database cannot be written"

    http_connect = requestheaders
