import pytest

import spacy_gi

tokenize = spacy_gi.blank()


@pytest.mark.parametrize(
    "word",
    "k'iche' ʻa a:ma ŋa-ku=ma 'a k’iche’ -ku ŋa- !Xóõ 3.14 1,000 k'-a a:-ma e\u0301 50%".split(),
)
def test_words_stay_whole(word):
    assert [token.text for token in tokenize(f"({word}), {word}.")] == [
        "(",
        word,
        ")",
        ",",
        word,
        ".",
    ]


@pytest.mark.parametrize(
    "tokens",
    [
        "ነው ።",
        "है ।",
        "ما ؟",
        "你好 ， 世界 。",
        "¿ qué ? !",
        "« ëmb , jur , »",
        "so ... on",
        "so -- on",
        "a — b",
        '" no . "',
        "said , '",
        "naan :",
    ],
)
def test_punctuation_is_split_off(tokens):
    assert [token.text for token in tokenize(tokens.replace(" ", ""))] == tokens.split()
