"""The representations by name. Saved models rely on these arguments: add names, change none."""

from wec.features.protocol import Representation
from wec.registry import Registry

_NGRAMS = "wec.features.ngrams:NGrams"
_TERMS = "wec.features.terms:Terms"
ENCODER = "wec.deep.encoder:Encoder"
_ANY_LANGUAGE = {"multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
# These heed neither the order nor the spelling of words, so term counts serve them.
BAGS_OF_WORDS = ("words", "tf", "tfidf")

REPRESENTATIONS: Registry[Representation] = Registry(
    "representation",
    {
        "tf": (_TERMS, {"use_idf": False}),
        "tfidf": (_TERMS, {"use_idf": True}),
        "words": (_NGRAMS, {"min_texts": 1}),
        "bigrams": (_NGRAMS, {"longest": 2, "boost": 1.5, "fade": 12.0, "min_texts": 1}),
        "pairs": (_NGRAMS, {"reach": 4, "stem": 5, "limit": 64}),
        "opening": (
            _NGRAMS,
            {"longest": 2, "keep_case": True, "limit": 32, "boost": 8.0, "fade": 2.0},
        ),
        "letters": (_NGRAMS, {"characters": True, "longest": 3, "keep_case": True, "limit": 1000}),
        "chars": (_NGRAMS, {"characters": True, "shortest": 4, "longest": 6, "limit": 400}),
        "minilm": (ENCODER, {"model": "sentence-transformers/all-MiniLM-L6-v2", **_ANY_LANGUAGE}),
        "mpnet": (ENCODER, {"model": "sentence-transformers/all-mpnet-base-v2", **_ANY_LANGUAGE}),
        "roberta": (
            ENCODER,
            {
                "model": "FacebookAI/roberta-base",
                "multilingual": "FacebookAI/xlm-roberta-base",
                "layers": 8,  # of 12: better out of fold, and faster
            },
        ),
        "text": ("wec.features.text:PlainText", {}),
        "lm": ("wec.deep.ulmfit.language_model:LanguageModel", {}),
    },
    pretrained=ENCODER,
)
