import random
import re
import subprocess
import sys
import time
from datetime import date
from pathlib import Path

import pytest
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, format_percent

from engines.contract import Segment
from engines.languages import family
from engines.registry import ENGINES
from tts_cli.text.segments import Lengths, Segmenter
from tts_cli.text.sources import from_text
from tts_cli.text.spelling import rules_for, spell, tables
from tts_cli.text.spelling.numbers import can_spell, words
from tts_cli.text.spelling.shared import units

ENGLISH = """
$48.75 | forty-eight dollars and seventy-five cents
€1 and £0.05 | one euro and five pence
$2.5 million | two point five million dollars
1,204,000 bees | one million two hundred four thousand bees
in 1905 and the 1980s | in nineteen oh five and the nineteen eighties
the 22nd time | the twenty-second time
3/4 of it | three quarters of it
pages 5–7 | pages five to seven
at 9:05 am | at nine oh five AM
on 2024-03-09 | on March ninth, twenty twenty-four
1 kg at -4 °C | one kilogram at minus four degrees Celsius
Chapter IV | Chapter four
Elizabeth II | Elizabeth the second
Then I had an IV | Then I had an IV
Dr. Lee of Main St. | Doctor Lee of Main Street.
jo@example.com | jo at example dot com
https://example.com/help | example dot com slash help
in her 40s, in the mid-70s | in her forties, in the mid-seventies
retry after 30s | retry after thirty seconds
100s of birds | hundreds of birds
Your PIN is 5182. | Your PIN is five one eight two.
903417 is your login code | nine zero three four one seven is your login code
call 300 people | call three hundred people
ext. 3310 | extension three three one zero
Room 407 | Room four oh seven
742 Maple Ave, Salem, OR 97301 | seven forty-two Maple Avenue, Salem, Oregon, nine seven three zero one
(206) 555-0188 | two zero six, five five five, zero one eight eight
+44 20 7946 0001 | plus four four, two zero, seven nine four six, zero zero zero one
1-800-KETTLES | one, eight hundred, KETTLES
seat 14C, gate D9 | seat fourteen C, gate D nine
3x + 1 = 2 x 5 | three x plus one equals two times five
3x faster | three times faster
00:02:07.250 | two minutes seven point two five seconds
step 1 --> 2 <b>now | step one --> two <b>now
$40k-$55k | forty thousand dollars to fifty-five thousand dollars
a board 9 in. wide | a board nine inches wide
the term ending in 2031 | the term ending in twenty thirty-one
your badge, ID 55012 | your badge, ID five five zero one two
The Sun 3 times | The Sun three times
dial *69 | dial star sixty-nine
R2D2 and H₂O | R two D two and H two O
Orca-13B and Wren-45M | Orca-thirteen B and Wren-forty-five M
two B-52s | two B-fifty-twos
on 12/25/31 | on December twenty-fifth, thirty-one
due 11/30 | due November thirtieth
Fri, 6 Jun 2031 | Friday, the sixth of June twenty thirty-one
only 10 may enter | only ten may enter
431-404 BC | four thirty-one to four oh four BC
2031-07-02T18:45:00-05:00 | July second, twenty thirty-one at eighteen forty-five UTC minus five
PT2H15M | two hours and fifteen minutes
0:12:40 to go | twelve minutes and forty seconds to go
1h 5m | one hour and five minutes
a lap of 1:42.7 | a lap of one minute forty-two point seven seconds
Luke 2:14 | Luke two, verse fourteen
998 hPa, 640 ppm | nine hundred ninety-eight hectopascals, six hundred forty parts per million
8 µg/m³ at 2.5 A | eight micrograms per cubic meter at two point five amps
Wind SW 9 mph | Wind southwest nine miles per hour
48° 5′ N | forty-eight degrees five minutes north
20%-30% | twenty percent to thirty percent
19 - 4 = 15 | nineteen minus four equals fifteen
$90 / 3 = $30 | ninety dollars divided by three equals thirty dollars
4 - 6 weeks | four to six weeks
p*q and r*s | p times q and r times s
a *very* good **day** | a very good day
y² + 2^8 + 10⁻⁶ | y squared plus two to the power of eight plus ten to the power of minus six
k <= 9, in <2 s | k is at most nine, in less than two seconds
6.1e-4 | six point one times ten to the power of minus four
built in 1902.⁴ | built in nineteen oh two.
the harbour² was 6 km² | the harbour was six square kilometers
E.B. White and W. H. Auden | E B White and W H Auden
the Cape—St. Ives | the Cape—Saint Ives
XXIII | twenty-three
I | one
CV | CV
IT WAS UP TO US, he said | It was up to us, he said
STOP THE FBI VAN | Stop the FBI van
HTML CSS JSON | HTML CSS JSON
she drew two 9s | she drew two nines
the 0s and 1s | the zeros and ones
the model 4s sold well | the model four s sold well
it took 2s and 7s | it took two seconds and seven seconds
3h + 2g = 12 | three h plus two g equals twelve
t = 8s | t equals eight seconds
some 7 yd. off, 2 lb., no more | some seven yards off, two pounds, no more
Leeds → York, ↑4% | Leeds to York, up four percent
→ Start here | Start here
Part 07 of agent 007 | Part seven of agent zero zero seven
Step 2 · 4 servings | Step two · four servings
2 · 4 = 8 | two times four equals eight
10.0.0.12 | one zero dot zero dot zero dot one two
"""
FORMULAS = r"""
$a \geq \frac{2}{3}$ | a is at least two thirds
$y = \frac{m+1}{3k}$ | y equals m plus one, over three k
\(r^3\) and \[e^{-t}\] | r cubed and e to the power of minus t
$$\sqrt{u^2 + 1}$$ | the square root of u squared plus one
$\sum_{k=0}^{m} c_k$ | the sum from k equals zero to m of c sub k
$\lim_{t \to \infty} g(t)$ | the limit as t goes to infinity of g of t
$2(w - 1)$ | two times w minus one
$9.8\,\text{m/s}$ | nine point eight meters per second
$\theta = 45^\circ$ | theta equals forty-five degrees
$\unheard{z}$ | unheard z
\(\sqrt{11}\) | the square root of eleven
\(\sqrt[n]{y} + 1\) | the nth root of y, plus one
\(∑ _{j = 2} ^{8} j\) | the sum from j equals two to eight of j
\({\prod}_{j=2}^{8} j\) | the product from j equals two to eight of j
\(∫ _{0} ^{\pi} \sin t d t\) | the integral from zero to pi of sine t d t
\(⋃ _{i} A _{i}\) | the union over i of A sub i
\(b _{n + 1} = b _{n} ^{2}\) | b sub n plus one, equals b sub n squared
\(\log _{3} 9\) | log base three of nine
\(3 \frac{1}{4}\) | three and one quarter
\(‖ \vec{u} ‖ = ∣ z ∣\) | the norm of vector u equals the absolute value of z
\(P(a \mid b)\) | P of a given b
so \boxed{17} | so seventeen
$3 and $8 | three dollars and eight dollars
$3-$8 | three to eight dollars
$PWD/$NAME | $PWD/$NAME
"""
OTHERS = r"""
de | 3,5 % um 14:30 Uhr | drei Komma fünf Prozent um vierzehn Uhr dreißig
de | 1.200 € | eintausendzweihundert Euro
fr | 2,5 % à 14h30 | deux virgule cinq pour cent à quatorze heures trente
fr | 80 € | quatre-vingts euros
es | 21 % de 3,5 € | veintiuno por ciento de tres euros con cincuenta
it | 12,5% alle 9:15 | dodici virgola cinque per cento alle nove e quindici
pt | 10% de 200 | dez por cento de duzentos
nl | 2,5% van € 40 | twee komma vijf procent van veertig euro
de | vom 2. bis 9. Juni 1961 | vom zweiten bis neunten Juni neunzehnhunderteinundsechzig
de | am 6.12. im Saal | am sechsten Dezember im Saal
de | in der 4. Reihe, sein 70. Geburtstag | in der vierten Reihe, sein siebzigster Geburtstag
de | im frühen 12. Jh. | im frühen zwölften Jahrhundert.
de | 1 Stunde mit 1 Koffer | eine Stunde mit einem Koffer
de | 19.625 °C, 1.400 °C | neunzehn Komma sechs zwei fünf Grad Celsius, eintausendvierhundert Grad Celsius
de | 1 Mio. € und 0,45 € | eine Million Euro und fünfundvierzig Cent
de | 2 1/2 kg, 7 MWh | zweieinhalb Kilogramm, sieben Megawattstunden
de | 089 12345 | null acht neun, eins zwei drei vier fünf
de | d. h. Otto III. | das heißt Otto der Dritte.
de | Lindenstr. 8 | Lindenstraße acht
de | $y^2 \leq 4$ | y Quadrat ist höchstens vier
fr | le 01/06/2031 | le premier juin deux mille trente-et-un
fr | Henri IV, au XVIe siècle | Henri quatre, au seizième siècle
fr | 31 minutes, la 1re fois | trente-et-une minutes, la première fois
fr | 3/4 de 4 M€ | trois quarts de quatre millions d'euros
fr | 04 11 22 33 44 | zéro quatre, onze, vingt-deux, trente-trois, quarante-quatre
fr | M. Roux, au n° 7 | Monsieur Roux, au numéro sept
fr | Le vin des vies | Le vin des vies
es | 400 sillas y 21 platos | cuatrocientas sillas y veintiún platos
es | En 1931 llega | En mil novecientos treinta y uno llega
es | el 3er piso, la 2.ª vez | el tercer piso, la segunda vez
es | Carlos III, siglos XII y XIII | Carlos tercero, siglos doce y trece
es | el 8/10/2031 a las 7.30 | el ocho de octubre de dos mil treinta y uno a las siete y media
es | 5/12 y 1/2 taza | cinco doceavos y media taza
es | $1,200.50 | mil doscientos dólares con cincuenta
es | 3 NOK | tres coronas noruegas
es | ana@example.es | ana arroba example punto es
it | il 1° marzo alle 18.20 | il primo marzo alle diciotto e venti
it | il XIII secolo | il tredicesimo secolo
it | 1 zaino e 1 sedia | uno zaino e una sedia
it | la Dott.ssa Galli | la dottoressa Galli
it | 28° all'ombra | ventotto gradi all'ombra
pt | 2 cadeiras em 2 dias | duas cadeiras em dois dias
pt | R$ 4,5 mil e R$ 0,30 | quatro vírgula cinco mil reais e trinta centavos
pt | às 21h15 | às vinte e uma horas e quinze
pt | 2 kV e 3 Wh | dois quilovolts e três watts-hora
nl | op 05-04-1953 om 8.15 uur | op vijf april negentienhonderddrieënvijftig om acht uur vijftien
nl | de 3e keer, o.a. 40 km/u | de derde keer, onder andere veertig kilometer per uur
nl | Willem II | Willem de tweede
de | die Fahrer*innen, ein:e Leser:in | die Fahrer-innen, ein:e Leser-in
de | Länge*Tiefe, Abgabe: 5.2. im Büro | Länge mal Tiefe, Abgabe: fünfter Februar im Büro
de | 3.6. Ausblick | drei Punkt sechs, Ausblick
de | wie in 5.2. gezeigt, am 5.2. gedruckt | wie in fünf Punkt zwei gezeigt, am fünften Februar gedruckt
de | Kapitel 04: Ulm → Bern | Kapitel vier: Ulm nach Bern
fr | les élu·e·s et les auteur·rice·s | les élu·e·s et les auteur·rice·s
zh | 07月09日 | 七月九日
zh | 2个人在2月2日得了第2名 | 两个人在二月二日得了第二名
zh | 她是87年出生的，在这里住了87年 | 她是八七年出生的，在这里住了八十七年
zh | 2031年，3000年的历史 | 二零三一年，三千年的历史
zh | 要30~45天，涨4.5%，3月-6月 | 要三十到四十五天，涨百分之四点五，三月到六月
zh | 2:05付了¥22000，气温-7℃ | 两点零五分付了两万两千元，气温负七摄氏度
zh | 手机13900417788 | 手机幺三九零零四幺七七八八
zh | 300400000和2/7 | 三亿零四十万和七分之二
ja | 07月09日(金)に3人 | 七月九日金曜日に三人
ja | 9:40〜10:05、¥3万、8km | 九時四十分から十時五分、三万円、八キロメートル
ja | 6/9(月)に1,000万円 | 六月九日月曜日に一千万円
ja | 31800円 | 三万一千八百円
ko | 2031. 6. 9. | 이천삼십일년 유월 구일.
ko | 배 4개, 4개월, 30대, 7시 7분 | 배 네 개, 사 개월, 삼십 대, 일곱 시 칠 분
ko | 1번째, 2~3명, 4/7이 | 첫 번째, 둘에서 세 명, 칠분의 사가
ru | 31 лодка, 2 лодки, 2 стола, 1 окно | тридцать одна лодка, две лодки, два стола, одно окно
ru | около 340 км, с 4 гостями, к 6 км | около трёхсот сорока километров, с четырьмя гостями, к шести километрам
ru | 9 июня 1961 г. в 7:05 | девятого июня тысяча девятьсот шестьдесят первого года в семь ноль пять
ru | в 1900 году, в XVIII веке, 3 года | в тысяча девятисотом году, в восемнадцатом веке, три года
ru | 1,5% от 3 млн руб | одна целая пять десятых процента от трёх миллионов рублей
ru | взял 1 лодку на 3 этаже | взял одну лодку на третьем этаже
ru | 21,02 ₽ | двадцать один рубль две копейки
ru | на 4-м этаже, 40-летний, при Иване III | на четвёртом этаже, сорокалетний, при Иване третьем
pl | 22 osoby, 22 psy, do 7 km | dwadzieścia dwie osoby, dwadzieścia dwa psy, do siedmiu kilometrów
pl | 3.06.1961 | trzeciego czerwca tysiąc dziewięćset sześćdziesiątego pierwszego roku
pl | o 21:15 | o dwudziestej pierwszej piętnaście
pl | w XVI w. za 3,05 zł | w szesnastym wieku za trzy złote pięć groszy
pl | 3 studentów, ok. 40 m | trzech studentów, około czterdziestu metrów
pl | 2. miejsce, 5/8 | drugie miejsce, pięć ósmych
uk | 9 червня 1961 р. за 2 грн | девʼятого червня тисяча девʼятсот шістдесят першого року за дві гривні
cs | 9. června za 2 Kč | devátého června za dvě koruny
tr | %7,5 ile 40 TL'ye | yüzde yedi virgül beş ile kırk liraya
tr | 14'ü 6. katta, III. Selim | on dördü altıncı katta, üçüncü Selim
tr | saat 9.05'te | saat dokuz sıfır beşte
hu | 2031. június 9-én 2 kg | kétezerharmincegy június kilencedikén két kilogramm
hu | a 7-es, 2,5%-kal, 1-jén | a hetes, kettő egész öt tized százalékkal, elsején
sv | den 9 juni 1961 kl. 7.05 | den nionde juni nittonhundrasextioett klockan sju noll fem
sv | 1 stol, 1 hus, 21 kr, 4:e | en stol, ett hus, tjugoen kronor, fjärde
hi | ₹२,४०,००० और ७% | दो लाख चालीस हज़ार रुपए और सात प्रतिशत
hi | 9 जून 1961 को 7:20 बजे 12वीं | नौ जून उन्नीस सौ इकसठ को सात बजकर बीस मिनट बारहवीं
ar | 4 كتب، ٤ سيارات، ١٣ طالبة | أربعة كتب، أربع سيارات، ثلاث عشرة طالبة
ar | $2، 400 كم، ٧٪ | دولاران، أربعمائة كيلومتر، سبعة بالمائة
vi | ngày 9/4/1961 lúc 7h05 | ngày chín tháng tư năm một nghìn chín trăm sáu mươi mốt lúc bảy giờ năm phút
vi | thứ 4, 105k, -3, thế kỷ XII | thứ tư, một trăm linh năm nghìn, âm ba, thế kỷ mười hai
lv | 3 km, 21 %, 2,5 € | trīs kilometri, divdesmit viens procents, divi komats pieci eiro
bn | ২৫ টাকা | ২৫ টাকা
"""
CERTAIN = """
zh | 2个人，87年，40217号 | 2个人，87年，40217号
zh | 07月09日涨4%，要30~45天 | 七月九日涨百分之四，要三十到四十五天
ja | 07月09日に3人 | 7月9日に3人
ko | 2031-07-09 | 2031년 7월 9일
ru | 5 книг, т.е. 2 кг | 5 книг, то есть 2 кг
en | Dr. Lee has 5 kg | Doctor Lee has 5 kg
"""
SPOKEN = sorted(
    {family(tag) for engine in ENGINES.installed() for model in engine.models() for tag in model.languages}
)
SCRAPS = [
    *r"0 1 2 12 25 000 1984 05 4.375 99999999999999999999 . , : / - + * ^ = < % $ $$ € ° º ² ½ ( ) { }".split(),
    *r"\( \) \frac \sqrt \text \sum _ | x h m km Uhr pm Mai May I XIV St Dr M. e er USD mil T P @ # &".split(),
    *"~ ' ٣ ३ ％ → 年 月 第 개 시 г. года -й r. -án május tháng 5p :e वीं млн 万 ² İ ı k".split(),
    *[" "] * 20,
]


def said(text, lang="en"):
    spans = spell(text, rules_for(lang))
    assert "".join(span.written for span in spans) == text
    return " ".join("".join(span.spoken for span in spans).split())


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.mark.parametrize(("written", "spoken"), rows(ENGLISH))
def test_english_is_spelled_as_a_person_reads_it(written, spoken):
    assert said(written) == spoken


@pytest.mark.parametrize(("written", "spoken"), rows(FORMULAS))
def test_formulas_become_words_and_money_stays_money(written, spoken):
    assert said(written) == spoken


@pytest.mark.parametrize(("lang", "written", "spoken"), rows(OTHERS))
def test_other_languages_are_spelled_as_a_person_reads_them(lang, written, spoken):
    assert said(written, lang) == spoken


@pytest.mark.parametrize(("lang", "written", "spoken"), rows(CERTAIN))
def test_an_engine_that_reads_digits_keeps_those_that_are_not_certain(lang, written, spoken):
    assert Segmenter(lang, [lang], {}, reads_digits=True).say(written) == spoken


@pytest.mark.parametrize("lang", list(filter(can_spell, SPOKEN)))
def test_no_digit_or_sign_is_left_in_a_count_a_price_a_date_and_a_percentage(lang):
    locale = Locale(lang)
    day = date(2031, 6, 9)
    written = (
        format_decimal(4217, locale=locale, numbering_system="default"),
        format_currency(12.75, "EUR", locale=locale),
        format_date(day, "short", locale),
        format_date(day, "long", locale),
        format_percent(0.35, locale=locale),
    )
    text = " ".join(f"walnut {each}" for each in written)
    items = Segmenter(lang, [lang], {}).split(from_text(text).pieces, Lengths(900), 0, 0)
    spoken = " ".join(item.spoken for item in items if isinstance(item, Segment))
    assert spoken.count("walnut") == len(written) and not re.search(r"[\d%٪€]", spoken), spoken


@pytest.mark.parametrize("lang", list(filter(can_spell, SPOKEN)))
def test_no_two_numbers_have_the_same_words(lang):
    numbers = {*range(22), *(first * 10**power for first in (1, 2, 3, 4, 5) for power in range(1, 11))}
    assert len({words(number, lang) for number in numbers}) == len(numbers)


def test_letters_in_other_shapes_are_read_but_phonetic_ones_stay():
    say = Segmenter("en", ["en"], {}).say
    assert say("ꜰʀᴇꜱʜ ᴍɪʟᴋ ɪɴ Ⓑⓐⓣⓗ") == "fresh milk in Bath"
    assert say("ʃɪp") == "ʃɪp"


@pytest.mark.parametrize("lang", "en de ru zh".split())
@pytest.mark.parametrize("scrap", ["1", "1.", "1 ", "111,", "1-", "1/", "I", "a*", "1~"])
def test_time_grows_no_faster_than_the_text(lang, scrap):
    def seconds(count):
        start = time.process_time()
        said(scrap * count, lang)
        return time.process_time() - start

    seconds(4)
    assert seconds(1200) < 12 * seconds(200) + 0.05


def test_the_country_decides_which_number_is_the_month():
    assert said("4/6/2031", "en-US").startswith("April") and said("4/6/2031", "en-GB").startswith("June")


def test_a_word_that_a_pdf_broke_is_whole():
    assert said("win\ufffedow") == "window"


def test_a_formula_nested_without_end_keeps_its_words():
    assert said("$" + "{" * 1000 + "q$") == "q"


@pytest.mark.parametrize("lang", "en de fr es it pt nl zh ja ko ru pl tr hi ar sv hu vi lv".split())
def test_any_jumble_keeps_its_words_and_loses_its_digits(lang):
    draw = random.Random(lang)
    for _ in range(200):
        left, right = ("".join(draw.choices(SCRAPS, k=draw.randint(1, 10))) for _ in range(2))
        spoken = said(f"{left} walnut {right}", lang)
        assert spoken.count("walnut") == 1 and not re.search(r"\d", spoken), (left, right)


@pytest.mark.parametrize("lang", sorted(path.stem for path in Path(tables.__file__).parent.glob("[a-z]*.py")))
def test_every_unit_of_a_table_has_a_name(lang):
    language = tables.table_for(lang)
    for symbol in units.unit_symbols(language):
        noun = units.unit(language, symbol)
        assert all(name and not re.search(r"\d", name) for name in map(noun.name, noun.forms)), symbol


def test_a_plain_sentence_loads_no_library():
    program = (
        "import sys; from tts_cli.text.sentences import sentences; from tts_cli.text.spelling import *\n"
        "spell(next(sentences(['Dinner is ready.'])), rules_for('en'))\n"
        "assert not {'babel', 'sentencex', 'unicode_rbnf'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
