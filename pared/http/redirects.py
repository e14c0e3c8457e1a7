"""Which responses a browser follows, and how far (Fetch Standard, "HTTP-redirect fetch")."""

REDIRECTS = (301, 302, 303, 307, 308)
MOST_REDIRECTS = 20
