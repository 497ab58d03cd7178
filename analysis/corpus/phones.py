"""Phone sets. Each is a way to IPA, and the IPA gives the class."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal

from analysis.corpus.types import Phone, PhoneClass

PhoneSet = Literal["mocha", "arpabet", "ipa", "sampa"]


def _pairs(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_ENGLISH_CONSONANTS = _pairs(
    "p p t t k k b b d d g ɡ m m n n ng ŋ l l r ɹ w w y j f f s s sh ʃ v v z z zh ʒ ch tʃ jh dʒ "
    "th θ dh ð"
)
_MOCHA = _ENGLISH_CONSONANTS | _pairs(
    "h h @ ə @@ ɜː a æ aa ɑː e ɛ i ɪ ii iː iy i o ɒ oo ɔː u ʊ uh ʌ uu uː "
    "ai aɪ ei eɪ eir ɛə i@ ɪə oi ɔɪ ou əʊ ow aʊ"
)
_ARPABET = _ENGLISH_CONSONANTS | _pairs(
    "hh h hv ɦ wh ʍ dx ɾ nx ɾ̃ q ʔ el l̩ em m̩ en n̩ eng ŋ̍ pcl p̚ tcl t̚ kcl k̚ bcl b̚ dcl d̚ gcl ɡ̚ "
    "aa ɑ ae æ ah ʌ ah0 ə ao ɔ ax ə ax-h ə̥ axr ɚ eh ɛ er ɝ er0 ɚ ih ɪ ix ɨ iy i uh ʊ uw u ux ʉ "
    "aw aʊ ay aɪ ey eɪ ow oʊ oy ɔɪ"
)
# X-SAMPA, which contains SAMPA. Lower-case letters stand for themselves.
_SAMPA = _pairs(
    r"A ɑ B β C ç D ð E ɛ F ɱ G ɣ H ɥ I ɪ J ɲ K ɬ L ʎ M ɯ N ŋ O ɔ P ʋ Q ɒ R ʁ S ʃ T θ U ʊ V ʌ "
    r"W ʍ X χ Y ʏ Z ʒ g ɡ @ ə { æ } ʉ 1 ɨ 2 ø 3 ɜ 4 ɾ 5 ɫ 6 ɐ 7 ɤ 8 ɵ 9 œ & ɶ ? ʔ : ː ~ ̃ = ̩ ' ʲ "
    r"@` ɚ 3` ɝ @\ ɘ 3\ ɞ I\ ᵻ U\ ᵿ r\ ɹ r\` ɻ r` ɽ t` ʈ d` ɖ n` ɳ l` ɭ s` ʂ z` ʐ s\ ɕ z\ ʑ "
    r"j\ ʝ J\ ɟ h\ ɦ p\ ɸ v\ ʋ l\ ɺ x\ ɧ B\ ʙ G\ ɢ K\ ɮ L\ ʟ M\ ɰ N\ ɴ R\ ʀ X\ ħ ?\ ʕ :\ ˑ "
    r"_h ʰ _w ʷ _j ʲ _G ˠ _?\ ˤ _0 ̥ _v ̬ _d ̪ _~ ̃ _= ̩ _^ ̯ _k ̰ _t ̤ _} ̚ _> ʼ _ ͡"
)
# Praat's backslash trigraphs, as in \sh.
_PRAAT = _pairs(
    "sh ʃ zh ʒ te θ tf θ dh ð ng ŋ nj ɲ mj ɱ gs ɡ gf ɣ cf χ c, ç ri ʁ rc ʀ rt ɹ fh ɾ ?g ʔ h^ ɦ "
    "ht ɥ wt ʍ yt ʎ l~ ɫ l- ɬ bf β ff ɸ vs ʋ cc ɕ zc ʑ t. ʈ d. ɖ n. ɳ l. ɭ s. ʂ z. ʐ r. ɻ "
    "sw ə sr ɚ ef ɛ er ɜ ae æ as ɑ ab ɒ at ɐ ct ɔ vt ʌ ic ɪ yc ʏ hs ʊ i- ɨ u- ʉ o- ɵ mt ɯ rh ɤ "
    "o/ ø oe œ :f ː ^h ʰ ^j ʲ ^w ʷ ~^ ̃ |v ̩ '1 ˈ '2 ˌ"
)
_SAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(_SAMPA, key=len, reverse=True))))

_LETTERS: dict[PhoneClass, str] = {
    "vowel": "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒɚɝᵻᵿ",
    "stop": "pbtdʈɖcɟkɡgqɢʔɓɗʄɠʛ",
    "affricate": "ʦʣʧʤʨʥ",
    "fricative": "ɸβfvθðszʃʒʂʐɕʑçʝxɣχʁħʕhɦɬɮɧʍ",
    "nasal": "mɱnɳɲŋɴ",
    "approximant": "ʋɹɻjɰlɭʎʟɫwɥrʀʙɾɽɺⱱ",  # with taps and trills
}
_CLASS_OF = {letter: kind for kind, letters in _LETTERS.items() for letter in letters}
_PAUSES = frozenset(
    ["", "sil", "silence", "sp", "spn", "pau", "pause", "epi", "breath", "h#", "#", "_", "...",
     "<p:>", "<p>", "&p:", "<sil>", "<nib>", "<usb>", "<eps>", "{sl}", "{ns}", "{br}", "(...)"]
)  # fmt: skip


def ipa_class(ipa: str) -> PhoneClass:
    # Decomposing would turn the fricative ç into the stop c.
    symbols = unicodedata.normalize("NFD", ipa.replace("ç", "x"))
    letters = [c for c in symbols if unicodedata.category(c) not in ("Mn", "Lm", "Sk") and c != ":"]
    kinds = [_CLASS_OF.get(letter, "unknown") for letter in letters]
    if len(set(letters)) == 1 and len(letters) <= 2:
        return kinds[0]
    if len(kinds) in (2, 3) and kinds[0] == "vowel":
        glides = all(c in "jw" or _CLASS_OF.get(c) == "vowel" for c in letters)
        return "diphthong" if glides else "unknown"
    if kinds == ["stop", "fricative"] and letters[1] != "h":
        return "affricate"
    return "unknown"


def _from_mocha(label: str) -> tuple[str, str]:
    return label, _MOCHA.get(label, "")


def _from_arpabet(label: str) -> tuple[str, str]:
    """Stress is dropped, except where it marks another vowel: AH0 and ER0."""
    bare = label if label.lower() in _ARPABET else re.sub(r"(?<=[a-zA-Z]{2})[012]$", "", label)
    return bare, _ARPABET.get(bare.lower(), "")


def _from_ipa(label: str) -> tuple[str, str]:
    bare = re.sub(r"\\(..)", lambda trigraph: _PRAAT.get(trigraph[1], trigraph[0]), label)
    bare = bare.strip("ˈˌ")
    return bare, bare.replace(":", "ː")


def _from_sampa(label: str) -> tuple[str, str]:
    bare = label.lstrip("\"%'")
    return bare, _SAMPA_SYMBOL.sub(lambda symbol: _SAMPA[symbol[0]], bare) if bare.isascii() else ""


_SETS: dict[PhoneSet, Callable[[str], tuple[str, str]]] = {
    "mocha": _from_mocha,
    "arpabet": _from_arpabet,
    "ipa": _from_ipa,
    "sampa": _from_sampa,
}


def pause(label: str) -> Phone:
    return Phone(label, label, "silence")


@lru_cache(maxsize=4096)
def phone_of(label: str, phone_set: PhoneSet) -> Phone:
    """An unknown label is kept as it is, with the class `unknown`."""
    if label.lower() in _PAUSES:
        return pause(label)
    symbol, ipa = _SETS[phone_set](label)
    kind = ipa_class(ipa)
    if kind == "unknown":
        return Phone(label, label, kind)
    return Phone(symbol, unicodedata.normalize("NFC", ipa), kind)


def likeliest_set(labels: Iterable[str]) -> PhoneSet:
    """The set that knows the most labels; of several, the narrowest."""
    distinct = set(labels)
    return min(_SETS, key=lambda name: sum(phone_of(x, name).kind == "unknown" for x in distinct))
