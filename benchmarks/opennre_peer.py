"""Times OpenNRE's CNN. `speed.py` runs this in an environment that has `open-nre`."""

import gzip
import json
import sys
import tempfile
import time
from collections import Counter

import opennre
import torch

BATCH = 160

with gzip.open(sys.argv[1], "rt") as file:
    rows = [json.loads(line) for line in file]
words = Counter(word for row in rows for word in row["token"])
labels = {label: i for i, label in enumerate(sorted({row["relation"] for row in rows}))}
encoder = opennre.encoder.CNNEncoder(
    {word: i for i, (word, _) in enumerate(words.most_common(30_000))},
    max_length=max(len(row["token"]) for row in rows),
    dropout=0.5,
)
model = opennre.model.SoftmaxNN(encoder, len(labels), labels)
with tempfile.NamedTemporaryFile("w") as sample:  # Its speed is the same on any share of the rows.
    sample.writelines(f"{row!r}\n" for row in rows[::4])
    sample.flush()
    loader = opennre.framework.SentenceRELoader(
        sample.name, labels, encoder.tokenize, BATCH, shuffle=True, num_workers=0
    )
pairs, optimizer = len(loader.dataset), torch.optim.SGD(model.parameters(), 0.1)

start = time.perf_counter()
for label, *inputs in loader:
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(model(*inputs), label).backward()
    optimizer.step()
trained = time.perf_counter()
model.eval()
with torch.no_grad():
    for _, *inputs in loader:
        model(*inputs).argmax(dim=1).tolist()
    predicted = time.perf_counter()
    for row in rows[:20_000:10]:
        model.infer(row)
    inferred = time.perf_counter()

figures = {
    "train": pairs / (trained - start),
    "predict": pairs / (predicted - trained),
    "single": len(rows[:20_000:10]) / (inferred - predicted),
    "length": encoder.max_length,
    "rows": len(rows),
}
print(json.dumps(figures))
