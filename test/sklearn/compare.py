"""Compare Stockade's word and character models with scikit-learn's.

Both train on DATA/*.train.jsonl and score DATA/*.test.jsonl, whose labels are
0 or 1. The exit status is 1 if a pair of AUROCs is more than 0.01 apart.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import sklearn
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

TOLERANCE = 0.01
ANALYZERS: dict[str, tuple[str, tuple[int, int]]] = {
    "word": ("word", (1, 2)),
    "char": ("char_wb", (3, 5)),
}


@dataclass(frozen=True)
class Split:
    files: list[Path]
    texts: list[str]
    labels: list[int]


@dataclass(frozen=True)
class Result:
    scores: list[float]
    training_seconds: float


def read_split(folder: Path, name: str) -> Split:
    files = sorted(folder.glob(f"*.{name}.jsonl"))
    if not files:
        sys.exit(f"{folder} has no *.{name}.jsonl files")
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines() if line.strip()]
    return Split(files, [row["text"] for row in rows], [int(row["label"]) for row in rows])


def run_stockade(binary: str, kind: str, train: Split, test: Split) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        start = time.perf_counter()
        subprocess.run([binary, "train", "--detector", kind, "--out", model, *train.files], check=True)
        seconds = time.perf_counter() - start
        requests = "".join(json.dumps({"text": text}) + "\n" for text in test.texts)
        answers = subprocess.check_output([binary, "detect", "--model", model], input=requests, text=True)
    return Result([json.loads(line)["score"] for line in answers.splitlines()], seconds)


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def run_sklearn(kind: str, train: Split, test: Split) -> Result:
    analyzer, lengths = ANALYZERS[kind]
    pipeline = make_pipeline(
        TfidfVectorizer(preprocessor=fold, analyzer=analyzer, ngram_range=lengths, max_features=50_000),
        LogisticRegression(C=1.0, class_weight="balanced", max_iter=1000),
    )
    start = time.perf_counter()
    pipeline.fit(train.texts, train.labels)
    seconds = time.perf_counter() - start
    return Result(pipeline.predict_proba(test.texts)[:, 1].tolist(), seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stockade", help="path of the binary")
    parser.add_argument("data", type=Path, help="folder of labelled text")
    args = parser.parse_args()
    train, test = read_split(args.data, "train"), read_split(args.data, "test")
    print(f"scikit-learn {sklearn.__version__}; {len(train.texts)} training rows, {len(test.texts)} test rows")
    status = 0
    for kind in ANALYZERS:
        ours, theirs = run_stockade(args.stockade, kind, train, test), run_sklearn(kind, train, test)
        our_auroc, their_auroc = (roc_auc_score(test.labels, r.scores) for r in (ours, theirs))
        gap = abs(our_auroc - their_auroc)
        score_gap = max(abs(a - b) for a, b in zip(ours.scores, theirs.scores, strict=True))
        print(
            f"{kind}: AUROC {our_auroc:.5f} against {their_auroc:.5f}, gap {gap:.5f}; "
            f"largest score gap {score_gap:.3f}; "
            f"trained in {ours.training_seconds:.1f} s against {theirs.training_seconds:.1f} s"
        )
        if gap > TOLERANCE:
            print(f"{kind}: the gap is over {TOLERANCE}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
