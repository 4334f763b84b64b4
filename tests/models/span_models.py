from spacy_gi.models.constituents.baselines import Branching, RandomBrackets
from spacy_gi.models.constituents.ccm import CCM
from spacy_gi.models.constituents.chunker import CascadedChunker
from spacy_gi.models.constituents.depth_bounded import DepthBoundedPCFG
from spacy_gi.models.constituents.dmv_ccm import DMVxCCM
from spacy_gi.models.constituents.feature_ccm import FeatureCCM
from spacy_gi.models.constituents.from_heads import SpansFromHeads
from spacy_gi.models.constituents.pcfg import PCFG
from spacy_gi.models.dependencies.udp import UDP

MODELS = [
    SpansFromHeads(),
    SpansFromHeads(UDP()),
    CCM(),
    CCM(punctuation=False, min_count=1, distituent_smoothing=8.0),
    FeatureCCM(steps=3),
    DMVxCCM(),
    PCFG(5),
    PCFG(4, preterminals=7, terminals="tags", depth=2, punctuation=False),
    DepthBoundedPCFG(5, thinning=2),
    CascadedChunker(iterations=5),
    Branching(),
    Branching("left", punctuation=False),
    RandomBrackets(),
]
