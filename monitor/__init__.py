"""Measures traffic and decides what load demands."""
