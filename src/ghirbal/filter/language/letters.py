"""One byte for each character: what the model of spelling sees of a text.

A letter that Arabic lacks is read as the Arabic letter that it is drawn from, with one bit to say so. The
model therefore needs no example of a new language's letters, and an ornamented word is still its word.
"""

import unicodedata
from functools import cache

import numpy as np

from ghirbal.filter import alphabet
from ghirbal.kernels.decode import units_of

SEPARATOR = 0
LETTER_BITS = 6
LETTER = (1 << LETTER_BITS) - 1
SKIPPED = 0x40
EXTENDED = 0x80

# Each letter as Arabic is typed: on Persian and Urdu keyboards, in the Maghreb, and in the Qur'an's readings.
# Alef with madda is a common ornament for alef.
_ARABIC = ("اآٱ أ إ ء ؤ ئۓ بٮ ت ةۃ ث ج ح خ د ذ ر ز س ش ص ض ط ظ ع غ فڢڡ قڧٯ كکڪ ل م ن هہھ و يىیے").split()  # noqa: SIM905
# The letters that other languages add, by the letter that they are drawn from.
_EXTENDED = {
    "ا": "ٲٳٵ",
    "ؤ": "ٶٷ",
    "ئ": "ٸ",
    "ب": "ٻپڀ",
    "ت": "ٹٺټٽٿ",
    "ج": "ڃڄچڇڿ",
    "ح": "ځڂڅ",
    "د": "ڈډڊڋڌڍڎڏڐۮ",
    "ر": "ڑڒړڔڕږڗڙۯ",
    "ز": "ژ",
    "س": "ښڛ",
    "ش": "ڜۺ",
    "ص": "ڝ",
    "ض": "ڞۻ",
    "ط": "ڟ",
    "غ": "ڠۼ",
    "ف": "ڣڤڥڦ",
    "ق": "ڨ",
    "ك": "ګڬڭڮگڰڱڲڳڴݢݣػؼ",
    "ل": "ڵڶڷڸ",
    "ن": "ڹںڻڼڽݨ",
    "ه": "ۀۂەۿ",
    "و": "ۄۅۆۇۈۉۊۋۏ",
    "ي": "ۍێېۑؠؽؾؿ",
}


@cache
def letters() -> np.ndarray:
    """The code of every 16-bit unit. Words begin and end where they do for the rest of the filter."""
    codes = alphabet.codes()
    table = np.full(len(codes), SEPARATOR, np.uint8)
    table[(codes == alphabet.SKIPPED) | (codes & 0xF8 == alphabet.MARK)] = SKIPPED
    table[codes >= alphabet.ARABIC] = EXTENDED | LETTER  # Those too rare to be listed.
    for number, group in enumerate(_ARABIC, start=1):
        table[units_of(group)] = number
    for letter, group in _EXTENDED.items():
        table[units_of(group)] = EXTENDED | table[ord(letter)]
    forms = [unit for unit in range(0xFB50, 0xFF00) if codes[unit] >= alphabet.ARABIC]
    table[forms] = table[units_of("".join(unicodedata.normalize("NFKC", chr(unit))[0] for unit in forms))]
    return table


def words(text: str) -> list[bytes]:
    """The codes of each word in Arabic script."""
    spelt = letters()[units_of(text)].tobytes().replace(bytes([SKIPPED]), b"")
    return list(filter(None, spelt.split(bytes([SEPARATOR]))))
