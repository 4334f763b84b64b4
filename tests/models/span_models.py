from spacy_gi.models.constituents.baselines import Branching, RandomBrackets
from spacy_gi.models.constituents.ccm import CCM

MODELS = [
    CCM(),
    CCM(punctuation=False, min_count=1, distituent_smoothing=8.0),
    Branching(),
    Branching("left", punctuation=False),
    RandomBrackets(),
]
