"""A PDF as light pages of text. Only `reading` needs PDFium, which the `pdf` extra installs."""
