"""Where things lie. Snapshots quote the reference data, so they stay outside the checkout."""

import hashlib
from pathlib import Path

from benchmarks import reference

ROOT = Path(__file__).resolve().parents[2]
CACHE = reference.CACHE / "snapshots"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
