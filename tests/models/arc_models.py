from spacy_gi.models.dependencies.baselines import Chain, RandomHeads
from spacy_gi.models.dependencies.dmv import DMV
from spacy_gi.models.dependencies.evg import EVG
from spacy_gi.models.dependencies.feature_dmv import FeatureDMV
from spacy_gi.models.dependencies.udp import UDP
from spacy_gi.models.ensemble import make_ensemble

MODELS = [
    DMV(),
    DMV(universal_prior=False, start="harmonic"),
    DMV(punctuation=True, estimator="variational"),
    DMV(estimator="logistic-normal", start="random"),
    EVG(),
    EVG(universal_prior=False, start="harmonic", estimator="logistic-normal"),
    FeatureDMV(),
    UDP(),
    make_ensemble({"dmv": DMV(start="random"), "chain": Chain()}, restarts=2),
    Chain(),
    Chain("previous"),
    RandomHeads(),
]
