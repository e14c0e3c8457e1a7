"""What pared says to handheld users, in their language. The catalogues are gettext's, in `locale/`."""
