import json

import numpy as np
import pytest
import spacy
from spacy.cli.train import train as spacy_train

import spacy_gi
from spacy_gi.cli.pipelines import CONFIGS
from spacy_gi.errors import InputError
from spacy_gi.formats.tag_tables import read_tag_table

from ..helpers import TEST, TRAIN, cli, pipeline, refusal, rows, sentence

LEXICON = "the\tDET\na\tDET\nevery\tDET\nshe\tPRON\nnear\tADP\ngoat\tNOUN\nsaw\tVERB\nold\tADJ\n"


def test_a_lexicon_gives_every_token_upos(gold, file, tmp_path):
    text, lexicon = file("a.txt", "\n".join(doc.text for doc in gold)), file("a.tsv", LEXICON)
    assert "from UPOS" in cli("train", text, tmp_path / "model", "--lexicon", lexicon)
    nlp = spacy.load(tmp_path / "model")
    doc = nlp("The old river saw every drum, zyx.")
    assert [token.pos_ for token in doc][:7] == "DET ADJ NOUN VERB DET NOUN PUNCT".split()
    assert doc.has_annotation("POS", require_complete=True)
    assert nlp(sentence(nlp, "the goat", pos=["X", ""]))[0].pos_ == "X"
    assert "Input: words." in cli("evaluate", tmp_path / "model", TEST)

    section = "[initialize]\n[initialize.components]\n[initialize.components.gi_tagger]\n"
    setting = json.dumps({"@readers": "spacy_gi.TagTable.v1", "path": str(lexicon)})
    config = file("a.cfg", f"{(CONFIGS / 'default.cfg').read_text()}{section}lexicon = {setting}")
    spacy_train(config, tmp_path, overrides={"paths.train": str(text)})
    cli("train", text, tmp_path / "ours", "--config", config)
    for folder in "model-best", "ours":
        same = spacy.load(tmp_path / folder).get_pipe("gi_dependency")
        assert same.to_bytes() == nlp.get_pipe("gi_dependency").to_bytes()


def test_a_tag_map_gives_the_model_of_upos(nlp, gold, file, tmp_path):
    tags = {token.pos_ for doc in gold for token in doc}
    text = TRAIN.read_text()
    for tag in tags:
        text = text.replace(f"\t{tag}\t_\t", f"\t_\tmy-{tag}\t")
    source, table = file("a.conllu", text), file("a.tsv", "".join(f"my-{t}\t{t}\n" for t in tags))
    cli("train", source, tmp_path / "model", "--tag-map", table)
    found = spacy.load(tmp_path / "model").get_pipe("gi_dependency").model
    assert (found.grammar.attach == nlp.get_pipe("gi_dependency").model.grammar.attach).all()
    cli("parse", tmp_path / "model", source, source)
    assert all(f"my-{row[3]}" == row[4] and "GiUpos" in row[9] for row in rows(source))
    partial = file("b.tsv", "my-NOUN\tNOUN\n")
    assert "map lacks: my-DET" in cli(
        "train", file("b.conllu", text), tmp_path / "m", "--tag-map", partial
    )


@pytest.mark.parametrize(
    "text",
    [
        "học sinh\tNOUN\n,\tPUNCT\nvà\tCCONJ\n",
        "\ufeffWord\tUPOS\r\n\r\nhọc sinh \t noun\tpupil\r\n,\tpunct\r\n# a note\r\nvà\tCONJ",
        'word,pos\nhọc sinh,NOUN\n",",PUNCT\n,\nvà,CCONJ\nvà,CCONJ\n',
        "học sinh;NOUN\n,;PUNCT\nvà;CCONJ;\n",
        "học sinh  NOUN\n, PUNCT\nvà CCONJ\n",
    ],
)
def test_tables_as_people_save_them(file, text):
    assert read_tag_table(file("a.tsv", text)) == {"học sinh": "NOUN", ",": "PUNCT", "và": "CCONJ"}


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        (
            "--lexicon",
            "the\tDET\ngoat\tNOM\n",
            "line 2: expected a tab and a UPOS tag after 'goat'",
        ),
        ("--lexicon", "saw\tVERB\nsaw\tNOUN\n", "line 2: 'saw' is both VERB and NOUN"),
        ("--lexicon", "\n", "has no entries"),
        ("--lexicon", "zyx\tNOUN\n", "none of the lexicon's words"),
        ("--tag-map", "N\tNOUN\n", "none of the tag map's tags"),
    ],
)
def test_bad_tables(file, tmp_path, option, text, message):
    assert message in refusal("train", TEST, tmp_path / "model", option, file("a.tsv", text))


def test_a_lexicon_needs_the_tagger_and_upos():
    with pytest.raises(InputError, match="needs gi_tagger"):
        spacy_gi.fit(pipeline("gi_dependency"), ["a goat"], lexicon={"a": "DET"})
    with pytest.raises(InputError, match="'article', which is not a UPOS tag"):
        spacy_gi.fit(pipeline(), ["a goat"], lexicon={"a": "article"})


def test_the_vocabularys_vectors_are_used(gold):
    nlp = pipeline("gi_tagger")
    for word, pos in {(token.lower_, token.pos_) for doc in gold for token in doc}:
        nlp.vocab.set_vector(word, np.array([pos == "NOUN", pos != "NOUN"], "f"))
    spacy_gi.fit(nlp, [doc.text for doc in gold])
    assert nlp.get_pipe("gi_tagger").model.parameters["vocabulary"]["centres"].shape[1] == 2
    assert nlp("The zyx slept")[1]._.gi_class
