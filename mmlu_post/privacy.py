"""Keep credentials and local paths, which lm-eval logs unmasked, out of all that we show."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from mmlu_post.phrases import mended

_SECRET_NAME = (
    r"(?:[a-z]+[_-])*(?:api[_-]?(?:key|token)|(?:access|secret|private|subscription)[_-]key(?:_id)?"
    r"|(?:auth|access|hf|hub|bearer|session|ad)[_-]?token|password|passwd|secret|credentials?"
    r"|authorization)|token|key|auth"
)
_SECRET_SETTING = re.compile(_SECRET_NAME, re.IGNORECASE)
# In a file name lm-eval writes "token=X" as "token__X", and the task's name follows the last value.
_SECRET_ASSIGNMENT = re.compile(
    rf"(?<![a-z0-9_-])(?P<name>(?:{_SECRET_NAME})(?:=|__))(?P<value>.+?)"
    r"(?=[,&\s]|_(?:global_|leaderboard_)?m?mmlu|\.json|$)",
    re.IGNORECASE,
)
_SECRET_VALUE = re.compile(
    r"(?<![A-Za-z0-9])(?:hf_[A-Za-z0-9]{30,}|sk-[\w-]{0,120}[A-Za-z0-9]{20}[\w-]*"
    r"|Bearer [\w.~+/-]{12,})"
    r"|(?<=://)[^/\s@]+(?=@)"
)
_PLACEHOLDERS = {"", "true", "false", "none", "null", "empty", "dummy", "sk-no-key-required"}

# It may stand in quotes, or behind a provider's name as in "hosted_vllm//data/model".
_LOCAL_PATH = re.compile(
    r"""(?:^|(?<=[\s"'=/]))(?:\w+://|[A-Za-z]:[/\\]|(?:\.{0,2}|~\w*)[/\\](?=.))"""
    r"|(?<=:)/(?!/)"
)
_HOME = re.compile(r"^.*?/(?:home|users)/[^/]+(?=/|$)|^/root(?=/|$)|^~[^/]*", re.IGNORECASE)
# Also as lm-eval spells a model's path in a folder's name, with "__" for "/".
_HOME_IN_TEXT = re.compile(
    r"""(?:[A-Za-z]:)?[/\\](?:home|users)[/\\][^/\\\s:'"]+|__(?:home|users)__[^/\s]+?(?=__)""",
    re.IGNORECASE,
)
_SPELT_HOME = re.compile(r"[^/]*?__(?:(?:home|users)__[^/]+?|root)(?=__)", re.IGNORECASE)
# On clusters, what lies directly in one of these is named after its owner.
_SHARED_ROOT = re.compile(
    r"(?:home|scratch|nobackup|lustre|gpfs|beegfs|fsx|nfs)[\w-]*|\w*scratch|u|users?|usr\d+|work\d*"
    r"|people|staff|students",
    re.IGNORECASE,
)
_HUB_SNAPSHOT = re.compile(r"models--(?P<model>[^/]+)/snapshots/[0-9a-f]+(?P<rest>.*)")
# Folder names that every training job has, and that so tell no checkpoint from another.
_GENERIC_FOLDER = re.compile(
    r"(?:checkpoints?|ckpts?|global|steps?|iter|epoch|final|best|last|latest|merged|models?|hf"
    r"|huggingface|weights|outputs?|out|export|adapter|lora|actor|converted|v|[\d_.=-]|(?<=\d)[bk])+"
    r"(?:\.\w+)?",
    re.IGNORECASE,
)


def redact(text: str) -> str:
    """`text` with anything that looks like a credential replaced by three stars."""
    return _SECRET_VALUE.sub("***", _SECRET_ASSIGNMENT.sub(r"\g<name>***", text))


def without_home(text: str) -> str:
    """`text` with a ~ for every home folder, whose name is its owner's."""
    if (home := os.path.expanduser("~").rstrip("/\\")) not in ("", "~"):
        text = re.sub(rf"(?<![\w/.-]){re.escape(home)}(?![\w.-])", "~", text)
    return _HOME_IN_TEXT.sub("~", text)


def names_secret(name: str) -> bool:
    """True for `api_key` or `token`; false for `tokenizer` or `add_bos_token`."""
    return _SECRET_SETTING.fullmatch(name) is not None


def holds_secret(value: object, name: str = "") -> bool:
    """Whether a setting, or one nested in it, is a credential."""
    if isinstance(value, dict):
        return any(holds_secret(inner, str(key)) for key, inner in value.items())
    if isinstance(value, list):
        return any(holds_secret(inner, name) for inner in value)
    if names_secret(name) and isinstance(value, str | int):
        return str(value).strip().lower() not in _PLACEHOLDERS
    if not isinstance(value, str):
        return False
    if _SECRET_VALUE.search(value):
        return True
    assigned = [match["value"].lower() for match in _SECRET_ASSIGNMENT.finditer(value)]
    return not _PLACEHOLDERS.issuperset(assigned)


def path_parts(name: str) -> list[str]:
    """The folders of a local path or URL, below any home folder. Empty for a Hub name."""
    start = _LOCAL_PATH.search(name)
    if not start:
        return []
    path = name[start.start() :].replace("\\", "/")
    path = re.sub(r"^\w+://[^/]*|\?.*|[\"']", "", path)  # A URL's host and query, and quotes.
    if snapshot := _HUB_SNAPSHOT.search(path):
        return [redact(snapshot["model"].replace("--", "/") + snapshot["rest"].rstrip("/"))]
    parts = _HOME.sub("", path).split("/")
    folders = [redact(part) for part in parts if part.strip(".") and not part.endswith(":")]
    return folders or ["local model"]


def without_owners(folders: Sequence[str]) -> tuple[str, ...]:
    """A path's folders, innermost first, with a blank for each that may be a person's name."""
    logins = {os.environ.get(name) for name in ("USER", "LOGNAME", "USERNAME")}
    shown = list(folders[:1])  # The innermost is the model's own.
    for folder, parent in zip_longest(folders[1:], folders[2:], fillvalue=""):
        may_be_a_person = folder in logins or _SHARED_ROOT.fullmatch(parent)
        shown.append("" if may_be_a_person else folder)
    return tuple(shown)


def around_spelt_home(path: str) -> list[str]:
    """The rest of a path, in which lm-eval may have named a folder after the model's whole path."""
    return _SPELT_HOME.split(path)


def public_path(relative: str) -> str:
    """Among a run's logs, whose names may spell out the model's whole path with "__" for "/"."""
    return redact("/".join(part.rpartition("__")[2] for part in mended(relative).split("/")))


@lru_cache(1024)  # Each task of a call repeats its model's arguments.
def public_name(name: str) -> str:
    """A Hub name as it is; of a path or URL, only the tail that tells a checkpoint apart."""
    folders = without_owners(path_parts(name)[::-1])
    kept = 1
    while kept < len(folders) and folders[kept] and _GENERIC_FOLDER.fullmatch(folders[kept - 1]):
        kept += 1
    return "/".join(folders[:kept][::-1]) or redact(name)
