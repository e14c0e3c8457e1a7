"""One request's dealings with the cache of origins' responses, whichever way its origin is reached."""
