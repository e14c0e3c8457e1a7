"""Tag extraction: elements that cost bytes become links that say what they stand for."""
