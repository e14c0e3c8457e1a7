"""Bytes and settings in, bytes out. Nothing here touches the network, a database or mitmproxy."""
