"""The systems that we are timed against. Each function returns the work to time."""

import warnings
from collections.abc import Callable

import numpy as np
import spacy
from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

INSTALL = "pip install torch==2.13.0 torch-struct dill nltk && pip install --no-deps supar"


def _torch_marginals(lengths: np.ndarray, shape: Callable, marginals: Callable) -> Callable:
    """All sentences of one length make a batch, which has no padding and is the fastest."""
    import torch

    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", module="torch_struct")
    sizes = zip(*np.unique(lengths, return_counts=True))
    batches = [torch.randn(count, *shape(n)) for n, count in sizes]
    return lambda: [marginals(batch.clone().requires_grad_()) for batch in batches]


def supar_dependencies(lengths: np.ndarray) -> Callable:
    from supar.structs import DependencyCRF

    return _torch_marginals(lengths, lambda n: (n + 1, n + 1), lambda s: DependencyCRF(s).marginals)


def torch_struct_spans(lengths: np.ndarray) -> Callable:
    from torch_struct import TreeCRF

    return _torch_marginals(lengths, lambda n: (n, n, 1), lambda s: TreeCRF(s).marginals)


def spacy_parser(gold: list[Doc]) -> Language:
    """spaCy's parser in its efficiency config, trained enough to make ordinary transitions."""
    config = init_config(lang="en", pipeline=["parser"], optimize="efficiency", silent=True)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = [Example(Doc(nlp.vocab, [token.text for token in doc]), doc) for doc in gold]
    optimizer = nlp.initialize(lambda: examples)
    for batch in spacy.util.minibatch(examples, 16):
        nlp.update(batch, sgd=optimizer)
    return nlp
