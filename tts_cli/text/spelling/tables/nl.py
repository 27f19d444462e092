"""Dutch."""

from tts_cli.text.spelling.grammar.dutch import Dutch
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Dutch(
    code="nl",
    words=table(
        "comma=komma, point=punt, to=tot, and=en, of=, per=per, cents=, over=van, versus=, &=en, "
        "→=naar, §=paragraaf, §§=paragrafen"
    ),
    address_signs=table(
        ".=punt, /=slash, @=apenstaartje, -=streepje, _=liggend streepje, :=dubbele punt, +=plus, "
        "?=vraagteken, &=en, #=hekje, ~=tilde, %=procent"
    ),
    masculine="cardinal",
    feminine="cardinal",
    singular="1",
    whole_decimals=0,
    in_hundreds="honderd",
    currencies=table(
        "€ EUR euro=euro+cent, $ USD=dollar+cent, £ GBP=pond+penny/pence, ¥ JPY=yen, ƒ=gulden+cent"
    ),
    names_cents=False,
    scales=table(
        "duizend=duizend/duizend, miljoen mln mln.=miljoen/miljoen, miljard mld mld.=miljard/miljard"
    ),
    units=table("km/u=speed-kilometer-per-hour, u=duration-hour, gr=mass-gram"),
    unit_names={"dB": "decibel", "angle-degree": "graad/graden"},
    not_units=r"min \d",
    parts={2: "half/halve", 4: "kwart/kwart"},
    before_dates="op vanaf sinds",
    after_days=" ",
    clock="{h} uur {m}",
    full_hour="{h} uur",
    pads_minutes=False,
    hour_letter="[hu]",
    before_times="om rond",
    after_times="uur|u|h",
    day_halves=("'s ochtends", "'s middags", "'s avonds"),
    ordinal_form="ordinal",
    ordinal_endings=table("e de ste=ordinal"),
    labels="hoofdstuk deel boek bedrijf artikel bijlage pagina nummer fase type wereldoorlog",
    regnal="de {}",
    before_codes=r"\w*code|pin|telefoon|tel\.|\w{3,}nummer|toestel",
    titles=spaced_table(
        "dhr. Dhr.=de heer, mevr. Mevr. mw. Mw.=mevrouw, dr. Dr.=dokter, prof. Prof.=professor, "
        "drs. Drs.=doctorandus, ir. Ir. ing.=ingenieur,  St.=Sint, bijv. bv.=bijvoorbeeld, "
        "d.w.z.=dat wil zeggen, o.a.=onder andere, o.m.=onder meer, i.p.v.=in plaats van, "
        "m.b.t.=met betrekking tot, i.v.m.=in verband met, t.o.v.=ten opzichte van, "
        "m.a.w.=met andere woorden, t.a.v.=ter attentie van, ca.=circa, incl.=inclusief, "
        "excl.=exclusief, zgn.=zogenaamde"
    ),
    before_numbers=table(
        "nr.=nummer, blz.=bladzijde, p. pag.=pagina, art.=artikel, fig.=figuur, tel.=telefoon, max.=maximaal"
    ),
    abbreviations=spaced_table(
        "enz.=enzovoort, etc.=et cetera, e.d.=en dergelijke, a.u.b. aub=alstublieft, t/m=tot en met, "
        "v.Chr.=voor Christus, n.Chr.=na Christus, jl.=jongstleden, z.s.m.=zo snel mogelijk"
    ),
    openers=(
        "de het een dit dat deze die ik jij je u hij zij ze wij we er mijn zijn haar wat wie hoe waar "
        "waarom en maar dan toen daarna dus ook nu als in op bij met na voor daar hier"
    ),
)
