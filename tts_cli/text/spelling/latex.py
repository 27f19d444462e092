"""LaTeX formulas in words. A command that is not known is said by its name."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from tts_cli.text.formulas import OPENER, Undecided, formula_end
from tts_cli.text.spelling.maths import applied, vocabulary
from tts_cli.text.spelling.numbers import can_spell, whole
from tts_cli.text.spelling.rules import TAKEN, Draft, Reading, Rule, phrase, table

DEEPEST = 40  # levels of nesting that are read as such
NUMBER = r"\d{1,3}(?:(?:\{,\}|\\,|,)\d{3})+(?:\.\d+)?|\d+(?:(?:\.|\{,\})\d+)?"
TOKEN = re.compile(rf"\\(?:begin|end)\{{\w*\*?\}}(?:\{{[lcr|]+\}})?|\\[A-Za-z]+|\\.|{NUMBER}|[^\W\d_]+|\s+|.")
BARE = r"\\(?:[dt]?frac|sqrt|boxed)(?:\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){1,2}"  # needs no delimiters
SIGNS = table(
    r"- \minus=−, * \times \cdot \ast=×, \div=÷, \pm=±, \ne \neq=≠, \lt=<, \gt=>, \le \leq \leqslant=≤, "
    r"\ge \geq \geqslant=≥, \approx \simeq \sim \cong ∼ ≃ ≅=≈, \infty=∞, \pi=π, \sum=∑, \prod=∏, \int \oint ∮=∫, "
    r"\to \rightarrow \mapsto \longrightarrow=→, \Rightarrow \implies=⇒, \Leftrightarrow \iff=⇔, \in=∈, "
    r"\notin=∉, \subset \subseteq ⊆=⊂, \cup=∪, \cap=∩, \forall=∀, \exists=∃, \partial=∂, \propto=∝, \equiv=≡, "
    r"\mid=∣, \prime=', \dots \ldots \cdots \vdots=…, \circ \degree ∘=°, \%=%, \over=/, \lvert \rvert \vert=|, "
    r"\iint=∬, \bigcup=⋃, \bigcap=⋂, \setminus=∖, \emptyset \varnothing=∅, \nabla=∇, \perp=⊥, \parallel=∥, \angle=∠, "
    r"\| \Vert \lVert \rVert=‖, ⟶ ↦=→, ⟹=⇒, ⟺=⇔, \lim=lim, \max=max, \min=min"
)
FUNCTIONS = frozenset(r"\sin \cos \tan \ln".split())
OPERATORS = frozenset("∑ ∏ ∫ ∬ ⋃ ⋂ lim max min".split())  # their scripts are bounds
ORDERS = {"4": "fourth", "5": "fifth", "6": "sixth", "n": "nth"}  # of roots, in English
FUNCTION_NAMES = frozenset("f g h F P O sin cos tan log".split())
SILENT = frozenset(
    r"\left \right \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \displaystyle \textstyle \limits \quad \qquad "
    r"\nonumber \, \; \: \! \{ \} \langle \rangle \mathbf \mathit \mathbb \mathcal \mathsf \boldsymbol \bm "
    r"\boxed \underline \underbrace \rm \bf & ~ { } ( ) [ ] $ \( \) \[ \]".split()
)
TEXTS = frozenset(r"\text \textbf \textit \textrm \texttt \mathrm \mbox \operatorname".split())
ACCENTS = table(r"\hat \widehat=hat, \bar \overline=bar, \tilde=tilde, \dot=dot, \ddot=double dot")
FRACTIONS = frozenset(r"\frac \dfrac \tfrac \cfrac".split())
PLAIN_SIGNS = {
    "_": "",
    "and": "",
    "base": "",
    "root": "√",
    "from": "",
    "to": "…",
    "of": "",
    "as": "",
    "abs": "abs",
    "choose": ",",
}


class Formulas(Rule):
    """`say` spells out a number, or a piece of plain text."""

    def __init__(self, language: str, say: Callable[[str], str]) -> None:
        self.language = language
        self.say = say
        self.openers = re.compile(rf"{OPENER}|(?P<bare>{BARE})")

    def apply(self, draft: Draft) -> None:
        draft.take(self._readings(draft.left + "\0"))

    def _readings(self, text: str) -> Iterator[Reading]:
        done = 0
        for opener in self.openers.finditer(text):
            if opener.start() < done:
                continue
            end = opener.end() if opener["bare"] else None
            with suppress(Undecided):
                end = end or formula_end(text, opener)
            if end and TAKEN not in text[opener.start() : end]:
                done = end
                yield opener.start(), end, _Reader(text[opener.start() : end], self.language, self.say).read()


class _Reader:
    """Reads one formula from left to right. A comma closes a part that has several terms."""

    def __init__(self, source: str, language: str, say: Callable[[str], str]) -> None:
        self.tokens: list[str] = TOKEN.findall(source)[::-1]
        self.words = PLAIN_SIGNS | {"/": vocabulary(language).get("÷", "/")} | vocabulary(language)
        self.language = language
        self.say = say
        self.depth = 0
        self.previous = ""  # the last token that was read

    def read(self) -> str:
        said = " ".join(self._sequence("").split())
        said = re.sub(r" ?,(?: ?,)*", ",", said)
        return re.sub(r",? ([.;:])", r"\1", said).strip(", ")

    def _word(self, sign: str) -> str:
        return self.words.get(sign, sign)

    def _peek(self) -> str:
        while self.tokens and self.tokens[-1].isspace():
            self.tokens.pop()
        return self.tokens[-1] if self.tokens else ""

    def _accept(self, token: str) -> bool:
        found = self._peek() == token
        if found:
            self.tokens.pop()
        return found

    def _terms(self, closer: str) -> list[str]:
        terms = []
        while self._peek() and not self._accept(closer):
            terms.append(self._term())
        return list(filter(None, terms))

    def _sequence(self, closer: str) -> str:
        return " ".join(self._terms(closer))

    def _argument(self) -> list[str]:
        """A group in braces, or else one character or command."""
        if self._accept("{"):
            return self._terms("}")
        token = self._peek()
        if (token.isdecimal() and len(token) > 1) or (token.isalpha() and len(token) == 2):
            self.tokens[-1:] = token[1:], token[0]
        return [self._term()] if token else []

    def _closed(self, terms: list[str]) -> str:
        has_operator = any(term in (self._word("+"), self._word("−")) for term in terms[1:])
        return " ".join(terms) + ("," if has_operator else "")

    def _term(self) -> str:
        token = self.tokens.pop()
        if self.depth >= DEEPEST:
            return self._atom(token)
        self.depth += 1
        said = self._construct(token)
        self.depth -= 1
        return said

    def _construct(self, token: str) -> str:
        sign = SIGNS.get(token, token)
        previous = self.previous
        self.previous = token
        if token in FRACTIONS:
            return self._fraction()
        if token in TEXTS:
            return self._text()
        if token in ACCENTS:
            return phrase(*self._argument(), ACCENTS[token])
        if sign in OPERATORS and not token.isalpha():
            return self._operator(sign)
        match sign:
            case "{" if self._holds_only_an_operator():
                del self.tokens[-2]
                return self._term()
            case "{":
                return self._sequence("}")
            case "(" | "[":
                return self._bracketed(
                    ")" if token == "(" else "]", previous.isalnum() and previous not in FUNCTION_NAMES
                )
            case "^":
                return self._power()
            case "_":
                return phrase(self._word("_"), self._closed(self._argument()))
            case "|" | "∣" | "‖":
                return self._bars(token)
            case "\\log" if self._accept("_"):
                return phrase("log", self._word("base"), *self._argument(), self._word("of"))
            case "\\vec":
                return phrase(self._word("vec"), *self._argument())
            case "'" if self._peek() == "(":
                return phrase(self._word("'"), self._word("of"))
            case "\\sqrt":
                return self._root()
            case "\\binom":
                return phrase(*self._argument(), self._word("choose"), *self._argument())
            case _ if token in FUNCTION_NAMES and self._peek() == "(":
                return phrase(token, self._word("of"))
        return self._atom(token)

    def _holds_only_an_operator(self) -> bool:
        """As in "{\\sum}_k", which converters write."""
        token = self._peek()
        return SIGNS.get(token, token) in OPERATORS and self.tokens[-2:-1] == ["}"]

    def _atom(self, token: str) -> str:
        if token in (r"\left", r"\right"):
            self._accept(".")
        if token in SILENT or token.startswith((r"\begin{", r"\end{")):
            return ""
        if token == "\\\\":
            return ","
        if token.isdecimal() and self._peek() in FRACTIONS and self._simple_fraction(1):
            return phrase(self._number(token), self._word("and"))
        if token[0].isdecimal():
            return self._number(token)
        if token == r"\$" and self._peek()[:1].isdecimal():
            return self.say("$" + self.tokens.pop().replace("{,}", ","))
        if token.isalpha():  # a product of variables, unless it is as long as a word
            return token if len(token) > 3 or token in FUNCTION_NAMES else " ".join(token)
        if token in SIGNS or token in FUNCTIONS or token[0] != "\\":
            return self._word(SIGNS.get(token) or token.lstrip("\\"))
        return token[1:].removeprefix("var").strip()

    def _number(self, token: str) -> str:
        token = token.replace("{,}", ",").replace("\\,", "")
        while self._peek() in (r"\,", r"\;", "\\ ", "~"):
            self.tokens.pop()
        if self._peek() in TEXTS:  # which may be its unit
            self.tokens.pop()
            return self._text(token)
        if can_spell(self.language) and token.isdecimal():
            return whole(token, self.language)  # never a year
        return self.say(token)

    def _text(self, number: str = "") -> str:
        if not self._accept("{"):
            return self.say(number)
        parts = []
        while self.tokens and self.tokens[-1][0] not in "{}^_\\":
            parts.append(self.tokens.pop())
        return phrase(self.say(phrase(number, "".join(parts).strip())), self._sequence("}"))

    def _simple_fraction(self, skipped: int = 0) -> str | None:
        """The two arguments that come next as "3/4", if they are as plain as that."""
        coming = "".join(reversed(self.tokens[-6 - skipped : len(self.tokens) - skipped]))
        simple = re.match(r"\{([1-9])\}\{([2-9]|10)\}", coming)
        return f"{simple[1]}/{simple[2]}" if simple and int(simple[1]) < int(simple[2]) else None

    def _fraction(self) -> str:
        simple = self._simple_fraction()
        if simple:
            del self.tokens[-6:]
            return self.say(simple)
        return phrase(self._closed(self._argument()), self._word("/"), self._closed(self._argument()))

    def _power(self) -> str:
        exponent = self._argument()
        special = {self.say("2"): "²", self.say("3"): "³", self._word("°"): "°", self._word("'"): "'"}
        if len(exponent) == 1 and exponent[0] in special:
            return self._word(special[exponent[0]])
        return applied(self._word("^"), self._closed(exponent))

    def _root(self) -> str:
        has_order = self._accept("[")
        ordinal = ORDERS.get(self._peek()) if self.language == "en" and self.tokens[-2:-1] == ["]"] else None
        order = self._sequence("]") if has_order else ""
        name = self._word("√")
        if order == self.say("3") and "∛" in self.words:
            name = self._word("∛")
        elif order:
            name = (
                f"the {ordinal} root of" if ordinal else phrase(self._word("root"), order, self._word("of"))
            )
        radicand = self._closed(self._argument())
        goes_on = self._peek().isalnum() or self._peek() in ("+", "-", "−")
        return phrase(name, radicand, "," if goes_on else None)

    def _operator(self, sign: str) -> str:
        """A sum, product, integral or limit, with its bounds."""
        self._accept(r"\limits")
        bounds = dict[str, list[str]]()
        while self._peek() in ("_", "^") and self._peek() not in bounds:
            place = self.tokens.pop()
            bounds[place] = self._argument()
        parts = [self._word(sign)]
        if "_" in bounds:
            alone = "as" if sign == "lim" else "/"
            parts += self._word("from" if "^" in bounds else alone), *bounds["_"]
        if "^" in bounds:
            parts += self._word("to"), *bounds["^"]
        return phrase(*parts, self._word("of"))

    def _bracketed(self, closer: str, is_factor: bool) -> str:
        """`is_factor`: whether it comes straight after a number or a variable."""
        said = self._closed(self._terms(closer))
        times = self._word("×")
        return phrase(
            times if is_factor and said.endswith(",") else None, said, times if self._peek() == "(" else None
        )

    def _bars(self, opener: str) -> str:
        """A pair is an absolute value, and one alone is a condition."""
        closer = opener.replace(r"\l", r"\r")
        is_double = SIGNS.get(opener, opener) == "‖"
        if opener == r"\mid" or closer not in self.tokens[-20:]:
            return self._word("∥" if is_double else "∣")
        return phrase(self._word("norm" if is_double else "abs"), self._closed(self._terms(closer)))
