"""Adds the commands to spaCy's own command line, as `spacy gi`."""

from spacy.cli import app as spacy_app

from .commands import app

spacy_app.add_typer(app, name="gi")
