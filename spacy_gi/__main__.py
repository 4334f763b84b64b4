from .cli.commands import app

app(prog_name="python -m spacy_gi")
