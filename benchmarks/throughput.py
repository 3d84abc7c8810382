"""Times a trained pipeline through `nlp.pipe` and `nlp(doc)`. `speed.py` runs this."""

import json
import sys
import time

import spacy

from spacy_relsel import read_corpus

nlp = spacy.load(sys.argv[1], enable="relation_selector")
docs = list(read_corpus(sys.argv[2], nlp))
for doc in docs:
    doc.user_data = {}
pairs = sum(len(nlp.get_pipe("relation_selector").propose(doc).pairs) for doc in docs)
singles = [doc for doc in docs if len(doc.ents) == 2][:2000]
nlp(singles[0])  # loads the compiled pooling

start = time.perf_counter()
for doc in nlp.pipe(docs):
    _ = doc._.relations
piped = time.perf_counter()
for doc in singles:
    _ = nlp(doc)._.relations
called = time.perf_counter()
print(json.dumps({"predict": pairs / (piped - start), "single": len(singles) / (called - piped)}))
