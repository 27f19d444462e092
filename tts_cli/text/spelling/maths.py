"""Arithmetic in plain text: operators, comparisons and powers. The operands are left to later rules."""

import re
import unicodedata
from functools import cache

from tts_cli.text.spelling.numbers import whole
from tts_cli.text.spelling.rules import LETTER, TAKEN, Match, Pattern, Rule, after, any_of, before, phrase

LANGUAGES = "en de fr es it pt nl".split()
# A sign, then its words in each of those languages. A sign that is a name is a construct of a formula.
WORDS = """
+ |plus|plus|plus|más|più|mais|plus
− |minus|minus|moins|menos|meno|menos|min
× |times|mal|fois|por|per|vezes|keer
÷ |divided by|geteilt durch|divisé par|dividido por|diviso|dividido por|gedeeld door
± |plus or minus|plus minus|plus ou moins|más menos|più o meno|mais ou menos|plus of min
= |equals|gleich|égale|es igual a|uguale a|é igual a|is
≠ |is not equal to|ungleich|est différent de|es distinto de|è diverso da|é diferente de|is niet gelijk aan
< |is less than|ist kleiner als|est inférieur à|es menor que|è minore di|é menor que|is kleiner dan
> |is greater than|ist größer als|est supérieur à|es mayor que|è maggiore di|é maior que|is groter dan
≤ |is at most|ist höchstens|est au plus|es como máximo|è al massimo|é no máximo|is hoogstens
≥ |is at least|ist mindestens|est au moins|es al menos|è almeno|é pelo menos|is minstens
≈ |is about|ist ungefähr|vaut environ|es aproximadamente|è circa|é aproximadamente|is ongeveer
below |less than|unter|moins de|menos de|meno di|menos de|minder dan
above |more than|über|plus de|más de|più di|mais de|meer dan
most |at most|höchstens|au plus|como máximo|al massimo|no máximo|hoogstens
least |at least|mindestens|au moins|al menos|almeno|pelo menos|minstens
~ |about|ungefähr|environ|aproximadamente|circa|cerca de|ongeveer
² |squared|Quadrat|au carré|al cuadrado|al quadrato|ao quadrado|kwadraat
³ |cubed|hoch drei|au cube|al cubo|al cubo|ao cubo|tot de derde
^ |to the power of|hoch|puissance|elevado a|elevato a|elevado a|tot de macht
_ |sub|Index|indice|sub|con|índice|index
/ |over|durch|sur|sobre|fratto|sobre|gedeeld door
√ |the square root of|Wurzel aus|racine carrée de|raíz cuadrada de|radice quadrata di|raiz quadrada de|wortel
∛ |the cube root of|dritte Wurzel aus|racine cubique de|raíz cúbica de|radice cubica di|raiz cúbica de|derdemachtswortel
root |the root of order|Wurzel vom Grad|racine d'ordre|raíz de índice|radice di indice|raiz de índice|wortel van graad
∞ |infinity|unendlich|l'infini|infinito|infinito|infinito|oneindig
π |pi|Pi|pi|pi|pi greco|pi|pi
∑ |the sum|Summe|la somme|la suma|la somma|a soma|de som
∏ |the product|Produkt|le produit|el producto|il prodotto|o produto|het product
∬ |the double integral|Doppelintegral|l'intégrale double|la integral doble|l'integrale doppio|a integral dupla|de dubbele integraal
⋃ |the union|Vereinigung|la réunion|la unión|l'unione|a união|de vereniging
⋂ |the intersection|Durchschnitt|l'intersection|la intersección|l'intersezione|a interseção|de doorsnede
max |the maximum|Maximum|le maximum|el máximo|il massimo|o máximo|het maximum
min |the minimum|Minimum|le minimum|el mínimo|il minimo|o mínimo|het minimum
∫ |the integral|Integral|l'intégrale|la integral|l'integrale|a integral|de integraal
lim |the limit|Limes|la limite|el límite|il limite|o limite|de limiet
from |from|von|de|desde|da|de|van
to |to|bis|à|hasta|a|até|tot
and |and|und|et|y|e|e|en
of |of|von|de|de|di|de|van
as |as|für|quand|cuando|per|quando|voor
→ |goes to|gegen|tend vers|tiende a|tende a|tende a|gaat naar
⇒ |implies|daraus folgt|implique|implica|implica|implica|impliceert
⇔ |if and only if|genau dann wenn|si et seulement si|si y solo si|se e solo se|se e somente se|precies als
∈ |in|in|appartient à|pertenece a|appartiene a|pertence a|in
∉ |not in|nicht in|n'appartient pas à|no pertenece a|non appartiene a|não pertence a|niet in
⊂ |is a subset of|Teilmenge von|est inclus dans|está contenido en|è contenuto in|está contido em|is deel van
∪ |union|vereinigt|union|unión|unione|união|verenigd met
∩ |intersect|geschnitten|inter|intersección|intersezione|interseção|doorsneden met
∖ |without|ohne|privé de|menos|meno|menos|zonder
∅ |the empty set|leere Menge|l'ensemble vide|el conjunto vacío|l'insieme vuoto|o conjunto vazio|de lege verzameling
∇ |nabla|Nabla|nabla|nabla|nabla|nabla|nabla
⊥ |is perpendicular to|senkrecht zu|est perpendiculaire à|es perpendicular a|è perpendicolare a|é perpendicular a|loodrecht op
∥ |is parallel to|parallel zu|est parallèle à|es paralelo a|è parallelo a|é paralelo a|evenwijdig aan
∠ |angle|Winkel|angle|ángulo|angolo|ângulo|hoek
vec |vector|Vektor|vecteur|vector|vettore|vetor|vector
norm |the norm of|Norm von|la norme de|la norma de|la norma di|a norma de|de norm van
base |base|zur Basis|en base|en base|in base|na base|met grondtal
∀ |for all|für alle|pour tout|para todo|per ogni|para todo|voor alle
∃ |there exists|es gibt|il existe|existe|esiste|existe|er bestaat
∂ |partial|partiell|d rond|parcial|parziale|parcial|partieel
∝ |is proportional to|ist proportional zu|est proportionnel à|es proporcional a|è proporzionale a|é proporcional a|is evenredig met
≡ |is equivalent to|ist äquivalent zu|équivaut à|equivale a|equivale a|equivale a|is equivalent met
∣ |given|gegeben|sachant|dado|dato|dado|gegeven
! |factorial|Fakultät|factorielle|factorial|fattoriale|fatorial|faculteit
' |prime|Strich|prime|prima|primo|linha|accent
… |and so on|und so weiter|et ainsi de suite|y así sucesivamente|e così via|e assim por diante|enzovoort
° |degrees|Grad|degrés|grados|gradi|graus|graden
% |percent|Prozent|pour cent|por ciento|per cento|por cento|procent
abs |the absolute value of|Betrag von|la valeur absolue de|el valor absoluto de|il modulo di|o módulo de|de absolute waarde van
choose |choose|über|combinaison|sobre|su|escolhe|boven
sin |sine|Sinus|sinus|seno|seno|seno|sinus
cos |cosine|Kosinus|cosinus|coseno|coseno|cosseno|cosinus
tan |tangent|Tangens|tangente|tangente|tangente|tangente|tangens
ln |natural log|l n|l n|logaritmo natural|logaritmo naturale|logaritmo natural|l n
"""  # noqa: E501
TYPED = {"<=": "≤", ">=": "≥", "!=": "≠", "==": "=", "+/-": "±", "*": "×", "·": "×", "⋅": "×", "**": "^"}
BOUNDS = {"<": "below", ">": "above", "≤": "most", "≥": "least", "≈": "~", "~": "~"}
VARIABLE = r"(?<![^\W\d])[A-Za-z](?![^\W\d⁰¹²³⁴-⁹])"
LEFT = rf"(?:(?<=[\d)%²³])|(?<={VARIABLE}))"  # what an operator stands between
RIGHT = rf"(?=[-−]?[$£€]?[\d(√π]|{VARIABLE}(?!>\D))"  # not the tag <i>
FEMININE_ENDING = r"innen|(?:t?rice|euse|[èe]re|nne|lle|nes|les|ves|ess[ae])s?\b"
RAISED = "[⁺⁻]?(?:[⁰¹²³⁴-⁹]+|ⁿ)"


@cache
def vocabulary(language: str) -> dict[str, str]:
    """Each sign's words. A language with no column has the few in its table."""
    if language not in LANGUAGES:
        from tts_cli.text.spelling.tables import table_for

        return table_for(language).signs
    rows = (line.split("|") for line in WORDS.strip().splitlines())
    return {row[0].strip(): row[1 + LANGUAGES.index(language)] for row in rows}


def _in_equation(match: Match) -> bool:
    return bool(re.search(r"[=≈≠]|\b(?:equals|[Ww]hat is|[Cc]alculate)\b", before(match) + after(match)))


def applied(words: str, operand: str) -> str:
    """A sign's words come before its operand, unless they have a {} for it."""
    return words.replace("{}", operand) if "{}" in words else phrase(words, operand)


class Arithmetic:
    """A sign that the language has no words for is left as it is."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.words = vocabulary(language)

    def _infix(self, sign: str) -> str | None:
        words = self.words.get(TYPED.get(sign, sign))
        return f" {words} " if words and "{}" not in words else None

    def sign(self, match: Match) -> str | None:
        return self._infix(match[0].strip())

    def product(self, match: Match) -> str | None:
        """Not the ending of "ami·e·s", nor the separator of "Part 2 · 5 min"."""
        if re.search(rf"{LETTER}{{2}}(?:[*·⋅]{LETTER})+$", before(match)):
            return None
        is_separator = match[0] == " · " and re.search(f"{LETTER}{{3}}", before(match) + after(match))
        return None if is_separator and not _in_equation(match) else self.sign(match)

    def product_of_words(self, match: Match) -> str | None:
        """As in "width*height", but not before the feminine ending of "Leser*innen"."""
        return None if re.match(FEMININE_ENDING, after(match)) else self.sign(match)

    def variable(self, match: Match) -> str | None:
        """The letters of "4s + 2m" are no units."""
        if match[2]:
            sign = self._infix(match[2].replace("-", "−"))
            return sign and match[1] + sign
        return match[1] if re.search(r"[\w)] ?[+−] ?[\d.]+$|\d[a-z] - [\d.]+$", before(match)) else None

    def bound(self, match: Match) -> str | None:
        """In "<5 mm" and "for ≥ 3 days" nothing is compared."""
        sign = match[0].strip()
        words = self.words.get(BOUNDS[TYPED.get(sign, sign)])
        if not words or (match[0].endswith(" ") and sign in "<>"):
            return None
        return f"{words} "

    def dash(self, match: Match) -> str | None:
        return self._infix("−") if _in_equation(match) else None

    def slash(self, match: Match) -> str | None:
        return self._infix("÷") if _in_equation(match) else None

    def power(self, match: Match) -> str | None:
        exponent = unicodedata.normalize("NFKC", match[0]).lstrip("^*")
        named = self.words.get({"2": "²", "3": "³"}.get(exponent, ""))
        if named or "^" not in self.words:
            return named and f" {named}"
        size = exponent.lstrip("+-−")
        sign = self.words["−"] if exponent[0] in "-−" else None
        return " " + applied(
            self.words["^"], phrase(sign, whole(size, self.language) if size.isdecimal() else size)
        )

    def small_number(self, match: Match) -> str:
        return whole(unicodedata.normalize("NFKC", match[0]), self.language)

    def operators(self) -> list[Rule]:
        """These go before the rules for numbers, since they look at the digits around them."""
        relation = rf"(?:{any_of('<= >= != == = < > ≤ ≥ ≠ ≈'.split())})"
        bound = r"(?:[<>]=?|[≤≥≈~])"
        return [
            Pattern(
                r"(?<=\d)([ghlmst])\b(?: ?([+−=]|(?<= )-(?= \d+[a-z]\b.{0,20}=)) ?(?=[\d(]|[A-Za-z]\b))?",
                self.variable,
                "[+−=]",
            ),
            Pattern(rf"{LEFT} [-–] {RIGHT}|{LEFT}-{RIGHT}(?=[\w+*/^() -]{{1,12}}=)", self.dash, "="),
            Pattern(rf"{LEFT} / {RIGHT}", self.slash, "/"),
            Pattern(
                rf"{LEFT} ?[*·⋅] ?{RIGHT}(?<!\S \*)(?<!\* (?=[A-Z]))|{LEFT} \* {RIGHT}", self.product, "[*·⋅]"
            ),
            Pattern(rf"(?<={LETTER}{{3}})\*(?={LETTER}{{3,}}(?![\w*]))", self.product_of_words, r"\w\*\w"),
            Pattern(rf"{LEFT} ?(?:{relation}|−) ?{RIGHT}|\+/-", self.sign, "[=<>≤≥≠≈−/]"),
            Pattern(rf"(?<![\w~<>=-]){bound}(?= ?[-−]?[$£€]?\d)(?<!^>)", self.bound, "[<>≤≥≈~]"),
            Pattern(rf"(?<=\S) {relation} (?=\S)|(?<=\w)=(?=[-\w(])", self.sign, "[=<>≤≥≠≈]"),
        ]

    def powers(self) -> list[Rule]:
        """These go after the rules for units, which know "m²"."""
        base = rf"(?<=[\w){TAKEN}])"
        return [
            Pattern(rf"{base}(?:\^|(?<=\d)\*\*)[-−]?\d+(?![.,]\d)", self.power, r"[*^]"),
            Pattern(rf"{base} ?\^ ?(?=[-\w({{])", self.sign, r"\^"),
            Pattern(rf"{base}{RAISED}", self.power, RAISED),
            Pattern(r"[⁰¹²³⁴-⁹]+|[₀-₉]+", self.small_number, "[⁰¹²³⁴-⁹₀-₉]"),
        ]

    def signs(self) -> Rule:
        """Those that mean the same wherever they stand."""
        names = r"[×÷±−≠≤≥≈√∛∞∑∫∈]|(?!^\+ )\+"
        return Pattern(rf" ?(?:{names}) ?", self.sign, "[+×÷±−≠≤≥≈√∛∞∑∫∈]")
