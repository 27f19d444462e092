"""Polish."""

from tts_cli.text.spelling.grammar.slavic import Polish
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

FEMININE_PLURALS = (  # their endings alone would not show the gender
    r"\w+(?:[cs]je|ości|ice|[^l]ie|ówki|czki|iny)|osoby|minuty|sekundy|kobiety|książki|strony|tony|sztuki|noce"
    r"|rzeczy|części|doby|mile|korony|butelki|łyżki|szklanki|firmy|szkoły|grupy|klasy|siostry|córki|bramki|kawy"
)

LANGUAGE = Polish(
    code="pl",
    words=table(
        "point=kropka, and=i, per=na, over=przez, versus=do, →=strzałka, &=i, §=paragraf, §§=paragrafy"
    ),
    signs=table(
        "+=plus, −=minus, ×=razy, ÷=podzielić przez, <=jest mniejsze niż, >=jest większe niż, "
        "²=do kwadratu, ³=do sześcianu, ^=do potęgi, √=pierwiastek z, ≤=jest mniejsze lub równe, "
        "≥=jest większe lub równe, ≠=nie równa się, ≈=to około, ±=plus minus, π=pi, ∞=nieskończoność, "
        "∑=suma, ∫=całka, from=od, to=do, ==równa się"
    ),
    address_signs=table(".=kropka, /=ukośnik, @=małpa, -=myślnik, _=podkreślnik, :=dwukropek, +=plus"),
    neuter_nouns=r"\w+(?:o|e|um)",
    not_nouns="i lub oraz a ale w we na z ze do od po za o u dla nie to jest się",
    plurals="one few many other",
    ranges_agree=True,
    before_years="rok roku rokiem",
    currencies=table(
        "zł PLN=złoty/złote/złotych/złotego+grosz/grosze/groszy/grosza, gr=grosz/grosze/groszy/grosza, "
        "$ USD=dolar/dolary/dolarów/dolara+cent/centy/centów/centa, "
        "€ EUR=euro+cent/centy/centów/centa, £ GBP=funt/funty/funtów/funta+pens/pensy/pensów/pensa"
    ),
    scales=table(
        "tys. tys tysiąc tysiące tysięcy=tysiąc/tysiące/tysięcy/tysiąca, "
        "mln milion miliony milionów miliona=milion/miliony/milionów/miliona, "
        "mld miliard miliardy miliardów miliarda=miliard/miliardy/miliardów/miliarda"
    ),
    units=table("godz. godz=duration-hour, sek=duration-second, proc.=concentr-percent, szt. szt=piece"),
    unit_names={
        "concentr-percent": "procent",
        "piece": "sztuka/sztuki/sztuk/sztuki",
        "dB": "decybel/decybele/decybeli/decybela",
    },
    date="{day} {month}",
    full_date="{day} {month} {year} roku",
    before_days="dnia dniu",
    after_years=r"roku|r\.",
    before_times="godz godzinie godziny godzina o",
    ordinal_endings=table(
        "szy gi ci ty my=masculine-nominative, go ego tego=masculine-genitive, "
        "sza ga cia ta ma=feminine-nominative, ej tej=feminine-genitive, te=neuter-nominative, "
        "tych=plural-genitive"
    ),
    has_dotted_numbers=True,
    labels=(
        "rozdział rozdziale część tom punkt pkt art artykuł strona stronie str numer nr pokój peron "
        "wersja odcinek rys"
    ),
    rulers=(
        r"(?:Jan|Paweł|Pawł|Zygmunt|Kazimierz|Władysław|Bolesław|Mieszk|August|Henryk|Karol|Ludwik"
        r"|Elżbiet|Katarzyn)\w{0,3}"
    ),
    before_codes=r"kod(?: \w+)?(?: to)?|pin(?: to)?|telefon\w?|tel\.",
    telephones=r"[5-8]\d\d-\d{3}-\d{3}",
    titles=spaced_table("np.=na przykład, tzn.=to znaczy, tj.=to jest, m.in.=między innymi, wg=według"),
    before_numbers=table("nr=numer, ok.=około, tel.=telefon"),
    abbreviations=spaced_table(
        "itd.=i tak dalej, itp.=i tym podobne, p.n.e.=przed naszą erą, n.e.=naszej ery"
    ),
    leading=(
        "św ul al pl os prof dr mgr inż ks gen płk kpt im tzw ds hab doc red woj pow godz pt por zob ang łac"
    ),
    shortened="tys mln mld str nr art ust pkt rys tab wyd ur zm min proc szt poz cdn",
    openers=(
        "ja ty on ona ono my wy oni to ten ta tam tu co kto jak gdzie kiedy dlaczego i a ale nie tak "
        "potem jeśli w na z do po od za dla przez jednak był była było jest"
    ),
    prepositions=table(
        "od do z ze około ok. bez dla u spośród wśród powyżej poniżej ciągu wokół=genitive, "
        "dzięki ku przeciw=dative, przy=locative"
    ),
    in_time="w we po o",
    case_endings={
        "instrumental": r"\w+[aź]mi",
        "locative": r"\w{2,}ach",
        "dative": r"\w{3,}om",
        "accusative": r"\w{3,}ę",
    },
    feminine_by_case={
        "nominative": r"(?!mężczyzna|\w+ista)\w+(?:a|ość)|noc|rzecz|część",
        "accusative": r"\w+ę",
        "genitive": r"\w+(?:[^n]i|y)",
        "locative": r"\w+(?:ji|ii|dzie|asie|ce|cy|nie|rze|ści)",
        "two": FEMININE_PLURALS,
    },
    adjectives=r"\w{3,}(?:[yi]ch|[yi]mi|owe|kie|łe|ne)",
    ordinals=(
        "pierwszy drugi trzeci czwarty piąty szósty siódmy ósmy dziewiąty dziesiąty jedenasty "
        "dwunasty trzynasty czternasty piętnasty szesnasty siedemnasty osiemnasty dziewiętnasty "
        "dwudziesty trzydziesty czterdziesty pięćdziesiąty sześćdziesiąty siedemdziesiąty "
        "osiemdziesiąty dziewięćdziesiąty setny dwusetny trzechsetny czterechsetny pięćsetny "
        "sześćsetny siedemsetny osiemsetny dziewięćsetny tysięczny dwutysięczny"
    ),
    declensions=table(
        "y=y ego emu ym ym a ej ej ą e e ych, gi=gi giego giemu gim gim ga giej giej gą gie gie gich, "
        "ci=ci ciego ciemu cim cim cia ciej ciej cią cie cie cich"
    ),
    declines_tens=True,
    part_forms="feminine-nominative/plural-nominative/plural-genitive",
    periods=table("r.=rok roku rokowi rokiem roku, w.=wiek wieku wiekowi wiekiem wieku"),
    conjunctions="i|lub|do",
)
