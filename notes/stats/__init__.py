"""Grouping notes by the kind of error that they describe. Nothing here knows of the database."""
