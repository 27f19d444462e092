"""Italian."""

from tts_cli.text.spelling.grammar.romance import Italian
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Italian(
    code="it",
    words=table(
        "comma=virgola, point=punto, to=a, and=e, of=di, per=per, cents=e, over=su, versus=a, &=e, "
        "→=verso, years=, §=paragrafo, §§=paragrafi"
    ),
    address_signs=table(
        ".=punto, /=slash, @=chiocciola, -=trattino, _=trattino basso, :=due punti, +=più, "
        "?=punto interrogativo, &=e, #=cancelletto, ~=tilde, %=per cento"
    ),
    masculine="cardinal-masculine",
    feminine_nouns=(
        r"(?!(?:\w*(?:gramma|blema|tema|ista|wattora)|clima|pianeta|poeta)$)(?:\w*(?:a|[zs]ione|tà|trice)"
        r"|notte|mano|foto|auto|moto|parte|classe|chiave|luce|nave)"
    ),
    not_nouns=(
        "a al alla di del della da dal dalla in nel nella e è o che era ha per con su sulla si la il lo "
        "i gli le un una tra fra ma non"
    ),
    singular="1",
    currencies=table(
        "€ EUR euro=euro+centesimo/centesimi, $ USD=dollaro/dollari+centesimo/centesimi, "
        "£ GBP=sterlina/sterline+penny/pence, CHF=franco/franchi+centesimo/centesimi, ¥ JPY=yen"
    ),
    names_cents=False,
    scales=table(
        "mila=mila/mila, milione milioni mln=milione/milioni, miliardo miliardi mld=miliardo/miliardi"
    ),
    units=table("mq=area-square-meter, kmq=area-square-kilometer, gr=mass-gram, gg=duration-day"),
    unit_names={"dB": "decibel", "concentr-percent": "per cento/per cento"},
    not_units=r"ha (?!di\b)[^\W\d]",
    parts={2: "mezzo/mezzi"},
    ordinal_days=1,
    before_dates="il dal al del",
    after_days="(?: de)? ",
    clock="{h} e {m}",
    full_hour="{h}",
    hour_form="cardinal-feminine",
    pads_minutes=False,
    before_times="alle dalle le delle ore",
    after_times="h",
    day_halves=("del mattino", "del pomeriggio", "di sera"),
    ordinal_endings=table("º esimo=ordinal-masculine, ª esima=ordinal-feminine"),
    labels=(
        "secolo capitolo tomo libro atto canto titolo parte articolo allegato volume pagina numero linea "
        "fase tipo binario sala"
    ),
    ranked="(?i)secol[oi]|guerra",
    before_codes=r"codice(?: di \w+| postale)?|pin|cap|telefono|tel\.|cellulare|interno",
    telephones=r"3\d\d \d{6,7}",
    titles=spaced_table(
        "Sig. sig.=signor, Sig.ra sig.ra=signora, Sig.na sig.na=signorina, Dott. dott. Dr.=dottor, "
        "Dott.ssa dott.ssa=dottoressa, Prof. prof.=professor, Prof.ssa prof.ssa=professoressa, "
        "Avv. avv.=avvocato, Ing. ing.=ingegner, Arch. arch.=architetto, On. on.=onorevole, "
        "Geom. geom.=geometra, Rag. rag.=ragionier, Egr.=egregio, Spett.=spettabile, Mons.=monsignor, "
        "p.es.=per esempio, es.=esempio, cfr.=confronta, p.zza P.zza=piazza, dip.=dipartimento"
    ),
    before_numbers=table(
        "n. n° nº nr.=numero, pag. p.=pagina, pagg. pp.=pagine, art.=articolo, cap.=capitolo, "
        "vol.=volume, fig.=figura, tel.=telefono, ca.=circa"
    ),
    abbreviations=spaced_table("ecc. etc.=eccetera, a.C.=avanti Cristo, d.C.=dopo Cristo"),
    openers=(
        "il lo la i gli le l un uno una questo questa io tu lui lei noi voi loro mi ti si ci che chi come "
        "quando dove perché e ma poi allora dopo se non in nel nella per con a al è sono grazie"
    ),
)
