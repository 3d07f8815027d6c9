"""What makes two questions the same one, in runs and in labels alike."""

import hashlib
import unicodedata
from collections.abc import Sequence

_ASCII_SPACE = b" \t\n\r\x0b\x0c"
_OTHER_SPACE = "\x85\xa0\u2002\u2003\u2009\u200a\u200b\u2028\u2029\u202f\u3000\ufeff"


def question_id(subject: str, question: str, choices: Sequence[str]) -> str:
    """A digest of the subject, the question and the options in their order.

    Copies of MMLU differ in white space, so that is left out. All else counts: some questions
    differ only in a sign, and translations may differ only outside ASCII. Stored audits hold
    these ids, so the recipe is part of the file format.
    """
    text = "\0".join((subject, question, *choices))
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        for space in _OTHER_SPACE:
            if space in text:
                text = text.replace(space, "")
    return hashlib.sha256(text.encode().translate(None, _ASCII_SPACE)).hexdigest()[:16]
