"""Spell a reply's letters one way, whatever script or markup it puts them in."""

from mmlu_post.replies.languages import IN_WORD
from mmlu_post.replies.patterns import lazy

_ALPHABETS = (
    "أ ب ج د",
    "ক খ গ ঘ",
    "क ख ग घ",
    "अ ब स द",
    "Ａ Ｂ Ｃ Ｄ",
    "এ বি সি ডি",
    "ए बी सी डी",  # The names of the Latin letters.
)
_LATIN = {
    letter: latin
    for alphabet in _ALPHABETS
    for letter, latin in zip(alphabet.split(), "ABCD", strict=True)
}
# An opening "ج:" is short for "answer:", and a letter all by itself may be a word that was cut off.
_NATIVE = lazy(
    rf"(?=[{''.join(_LATIN)}])(?!^ج ?:|^{IN_WORD}+$)"
    rf"(?<!{IN_WORD})(?:{'|'.join(_LATIN)})(?!{IN_WORD})"
)
_SIGNS = {"।": ".", "،": ",", "؟": "?", "．": ". ", "’": "'", "−": "-", "ঃ": ":", "✅": ""}
_SIGNS |= dict.fromkeys("\u200b\u200e\u200f", "") | dict.fromkeys("\u00a0\u202f\u3000", " ")
_MARKUP = lazy(r"\\(?:(?=\([A-Z]\\\))|(?<=\([A-Z]\\)(?=\))|textbf(?=\{[A-Z]\}))|<\|\w+_of_box\|>")


def respelled(text: str) -> str:
    if not text.isascii():
        for sign, plain in _SIGNS.items():
            text = text.replace(sign, plain)
        text = _NATIVE.sub(lambda match: _LATIN[match[0]], text)
    if "\\" in text or "<|" in text:
        text = _MARKUP.sub("", text)
    return text.strip()
