"""What is fetched later: queued downloads, kept pages, and pages that were asked for in an outage."""
