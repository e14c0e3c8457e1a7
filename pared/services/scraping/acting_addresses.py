"""Addresses that may change something on a site, though they are only fetched."""

import re

ACTS = r"(log|sign)[-_ ]?(out|off)|delete|destroy|remove|unsubscribe|purge|revoke|deactivate"
"""Words for what some sites do on a mere GET."""
ACTING = re.compile(rf"[/=?&_-]({ACTS})(?-i:[A-Z]\w*|[-_]\w+)?(\.(php|aspx?|jsp|do|cgi))?($|[/?&=])", re.I)
