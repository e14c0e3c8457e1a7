"""Services that gather data for a user: form crawls, dedup, wrappers, and the states of AJAX applications."""
