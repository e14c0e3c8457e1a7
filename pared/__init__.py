"""Command line, configuration and start-up: the only package that wires the others."""
