"""Chapter headings beyond the languages of western Europe. The words are model-written.

Several of them also mean "head" or "season", so each needs a number, or a short line of its own.
"""

import re

BEFORE_NUMBER = frozenset(
    "глава часть книга том розділ частина поглавље тарау rozdział część księga kapitola poglavje poglavlje "
    "kapittel kafli luku capitolul capítol kapitulli pennod bölüm kısım bab bagian sura chương phần "
    "κεφάλαιο κεφαλαιο μέρος فصل الفصل الباب الجزء باب بخش פרק חלק अध्याय भाग प्रकरण অধ্যায় அத்தியாயம் "
    "అధ్యాయం ಅಧ್ಯಾಯ അധ്യായം પ્રકરણ ਅਧਿਆਇ თავი գլուխ บทที่ ตอนที่".split()
)
AFTER_NUMBER = frozenset(
    "kapitel kapitlet kapittel hoofdstuk fejezet rész bölüm kısım luku peatükk skyrius nodaļa kapitola "
    "poglavje poglavlje kafli kapitulua bob глава अध्याय অধ্যায়".split()
)
SECTION_WORDS = (
    "пролог эпилог епілог предисловие послесловие введение wstęp förord önsöz előszó proloog epiloog".split()
)
NUMERAL = re.compile(r"\d{1,4}|[IVXLC]{1,8}")
SUBTITLE = re.compile(r" ?[.:—–-] ?[^.]{1,80}\.?|\.?")
BARE_SUBTITLE = re.compile(r" [^.,!?।]{1,60}")
TWO_WORDS = re.compile(r"([^\s.:-]+)[.-]? ?([^\s.:,!?]*)(.*)")
LONGEST_WORD = 20  # letters in a number that is spelt out

IDEOGRAPHIC_OPENERS = tuple("第제序終终楔尾プエ프에")
IDEOGRAPHIC_NUMBER = r"[\d〇零一二三四五六七八九十百千两兩壹贰叁肆伍陆柒捌玖拾]{1,8}"
IDEOGRAPHIC = (
    rf"(?:第 ?{IDEOGRAPHIC_NUMBER} ?[章回話话卷巻部篇幕]|제 ?\d{{1,4}} ?[장부화편]|序章|終章|终章|楔子|尾声|尾聲"
    r"|プロローグ|エピローグ|프롤로그|에필로그)(?:[ :：、.．·—-][^。]{1,50}(?<![.，,]))?"
    rf"|第{IDEOGRAPHIC_NUMBER}章[^。，、！？的はがをでにの]{{1,12}}"
)


def is_ideographic(title: str) -> bool:
    """As 第三章, which is a heading even with no blank line around it."""
    return title.startswith(IDEOGRAPHIC_OPENERS) and re.fullmatch(IDEOGRAPHIC, title) is not None


def has_numeral(title: str) -> bool:
    """As "Глава 3" and "3. fejezet"."""
    number, rest = _number(title)
    if not NUMERAL.fullmatch(number):
        return False
    return bool(SUBTITLE.fullmatch(rest) or (BARE_SUBTITLE.fullmatch(rest) and not rest[1].islower()))


def has_number_word(title: str) -> bool:
    """As "Глава третья" and "Drittes Kapitel", or a few other words that only look like them."""
    number, rest = _number(title)
    if not number or any(map(str.isdigit, number)):
        return False
    return bool(re.fullmatch(r"[.:] [^.]{1,80}\.?|\.?| [^\s.,!?।]+", rest))


def entry(line: str) -> str | None:
    """What a heading has in common with its entry in the contents."""
    if has_numeral(line) or has_number_word(line):
        return " ".join(line.lower().replace(".", " ").split()[:2])
    return None


def _number(title: str) -> tuple[str, str]:
    """What stands beside the word for a chapter, and the rest of the line."""
    match = TWO_WORDS.fullmatch(title)
    if not match or title[0].islower():
        return "", ""
    first, second, rest = match.groups()
    if _folded(first) in BEFORE_NUMBER:
        return second, rest
    return (first, rest) if _folded(second) in AFTER_NUMBER and _may_be_number(first, title) else ("", "")


def _may_be_number(first: str, line: str) -> bool:
    """For a line's first word. Only a numeral has a stop after it."""
    if NUMERAL.fullmatch(first):
        return True
    is_word = len(first) <= LONGEST_WORD and not re.search("[!?,。！？]", first)
    return is_word and not line.startswith(".", len(first))


def _folded(word: str) -> str:
    return word.lower().replace("kisim", "kısım")


def may_be(start: str) -> bool:
    """For the start of a line."""
    if start.startswith(IDEOGRAPHIC_OPENERS):
        return "。" not in start
    match = TWO_WORDS.fullmatch(start)
    if not match or start[0].islower():
        return False
    first, second, rest = match.groups()
    if _folded(first) in BEFORE_NUMBER:
        return True
    if not _may_be_number(first, start):
        return False
    if rest:
        return _folded(second) in AFTER_NUMBER
    return any(word.startswith(second.lower()) for word in (*AFTER_NUMBER, "kisim"))
