"""Thin mitmproxy addons, one concern each. No other package imports mitmproxy."""
