from spacy_gi.models.dependencies.baselines import Chain, RandomHeads
from spacy_gi.models.dependencies.dmv import DMV

MODELS = [
    DMV(),
    DMV(universal_prior=False, start="harmonic"),
    Chain(),
    Chain("previous"),
    RandomHeads(),
]
