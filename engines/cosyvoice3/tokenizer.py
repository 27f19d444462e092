"""Qwen2's tokens, and those that its makers' code adds. No text is ever encoded as a marker."""

import re
from pathlib import Path

from engines.cosyvoice3 import TAGS
from engines.nn.tokenizers.bpe import Bpe
from engines.nn.tokenizers.qwen2 import tokenizer_of

END_OF_PROMPT = 151_646
FIRST_TAG, FIRST_PHONEME = 151_647, 151_664
ARPABET = (
    "AA AA0 AA1 AA2 AE AE0 AE1 AE2 AH AH0 AH1 AH2 AO AO0 AO1 AO2 AW AW0 AW1 AW2 AY AY0 AY1 AY2 B CH D DH "
    "EH EH0 EH1 EH2 ER ER0 ER1 ER2 EY EY0 EY1 EY2 F G HH IH IH0 IH1 IH2 IY IY0 IY1 IY2 JH K L M N NG OW "
    "OW0 OW1 OW2 OY OY0 OY1 OY2 P R S SH T TH UH UH0 UH1 UH2 UW UW0 UW1 UW2 V W Y Z ZH"
).split()
PINYIN = (
    "a ai an ang ao b c ch d e ei en eng f g h i ian in ing iu ià iàn iàng iào iá ián iáng iáo iè ié iòng "
    "ióng iù iú iā iān iāng iāo iē iě iōng iū iǎ iǎn iǎng iǎo iǒng iǔ j k l m n o ong ou p q r s sh t u "
    "uang ue un uo uà uài uàn uàng uá uái uán uáng uè ué uì uí uò uó uā uāi uān uāng uē uě uī uō uǎ uǎi "
    "uǎn uǎng uǐ uǒ vè w x y z zh à ài àn àng ào á ái án áng áo è èi èn èng èr é éi én éng ér ì ìn ìng í "
    "ín íng ò òng òu ó óng óu ù ùn ú ún ā āi ān āng āo ē ēi ēn ēng ě ěi ěn ěng ěr ī īn īng ō ōng ōu ū ūn "
    "ǎ ǎi ǎn ǎng ǎo ǐ ǐn ǐng ǒ ǒng ǒu ǔ ǔn ǘ ǚ ǜ"
).split()
PHONEMES = [f"[{sound}]" for sound in (*ARPABET, *PINYIN)]
ADDED = {
    text: token
    for texts, first in ((TAGS, FIRST_TAG), (PHONEMES, FIRST_PHONEME))
    for token, text in enumerate(texts, first)
}
ANY_ADDED = re.compile("|".join(map(re.escape, ADDED)))
TONED = tuple(text for text in PHONEMES if not text.isascii())


class Tokenizer:
    def __init__(self, vocab: Path, merges: Path) -> None:
        self.plain = tokenizer_of(Bpe(vocab, merges))

    def __call__(self, text: str, *, verbatim: bool = False) -> list[int]:
        """[B] or [i][j] may not be sounds at all, so unless `verbatim`, only pinyin with a tone is taken for one."""
        tokens = []
        done = 0
        for found in ANY_ADDED.finditer(text):
            start, end = found.span()
            is_pinyin = text.startswith(TONED, start) or text.startswith(TONED, end)
            if verbatim or is_pinyin or found[0] in TAGS:
                tokens += [*self.plain(text[done:start]), ADDED[found[0]]]
                done = end
        return tokens + self.plain(text[done:])
