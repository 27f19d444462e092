"""Spanish."""

from tts_cli.text.spelling.grammar.romance import Spanish
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Spanish(
    code="es",
    words=table(
        "comma=coma, point=punto, to=a, and=y, of=de, per=por, cents=con, over=sobre, versus=a, &=y, "
        "→=a, years=, §=párrafo, §§=párrafos"
    ),
    address_signs=table(
        ".=punto, /=barra, @=arroba, -=guion, _=guion bajo, :=dos puntos, +=más, ?=interrogación, &=y, "
        "#=almohadilla, ~=virgulilla, %=por ciento"
    ),
    masculine="cardinal-masculine",
    feminine_nouns=(
        r"(?!(?:día|mapa|planeta|tranvía|\w*(?:grama|blema|tema|ista|nauta)|idioma|clima|poema|síntoma"
        r"|atleta|poeta)s?$)(?:\w*(?:as?|[cs]ión|[cs]iones|[dt]ad|[dt]ades|tud|tudes)|vez|veces|mujer"
        r"|mujeres|luz|luces|ley|leyes|imagen|imágenes|flor|flores|red|redes|(?:noche|tarde|mano|foto|moto"
        r"|calle|parte|clase|llave|nave|serie|especie|frase|fuente|muerte)s?)"
    ),
    not_nouns=(
        "a al de del en no y e o u que es era fue ha para por con sin se la las el los un una unos unas más "
        "menos hasta tras contra está cada ya mientras sus les nos entre sobre"
    ),
    singular="1",
    currencies=table(
        "€ EUR euro euros=euro/euros+céntimo/céntimos, $ USD=dólar/dólares+centavo/centavos, "
        "US$=dólar estadounidense/dólares estadounidenses+centavo/centavos, £ GBP=libra/libras+penique/peniques, "
        "MXN=peso/pesos+centavo/centavos, ¥ JPY=yen/yenes, ₩=won/wones, ₹ Rs=rupia/rupias, kr=corona/coronas"
    ),
    names_cents=False,
    scales=table("mil=mil/mil, millón millones M mill.=millón/millones, billón billones=billón/billones"),
    units=table("seg=duration-second, hs hrs=duration-hour, gr=mass-gram"),
    unit_names={"dB": "decibelio/decibelios"},
    not_units=r"ha (?!de\b)[^\W\d]",
    parts={2: "medio/medios", 3: "tercio/tercios"},
    date="{day} de {month}",
    full_date="{day} de {month} de {year}",
    before_dates="el del al día",
    after_days="(?: de)? ",
    clock="{h} y {m}",
    full_hour="{h}",
    hour_form="cardinal-feminine",
    pads_minutes=False,
    named_minutes={15: "cuarto", 30: "media"},
    hour_letter="h",
    before_times="las la",
    after_times="h|hs|hrs|horas?",
    day_halves=("de la mañana", "de la tarde", "de la noche"),
    ordinal_endings=table(
        "º ᵒ ero ro do to mo vo no=ordinal-masculine, ª ᵃ era ra da ta ma va na=ordinal-feminine, "
        "er ᵉʳ=ordinal-masculine-adjective, ᵒˢ=ordinal-masculine-plural, ᵃˢ=ordinal-feminine-plural"
    ),
    labels=(
        "siglo siglos capítulo tomo libro acto título parte artículo anexo volumen página número línea "
        "fase tipo año sala nivel paso"
    ),
    ranked="(?i)siglo|guerra",
    regnal_ordinals=10,
    before_codes=(
        r"código(?: de \w+| postal)?|clave|número|pin|teléfono|tel\.|móvil|extensión|(?:llama|llame|llámame|llamar) al"
    ),
    telephones=r"[6-9]\d\d(?: \d\d){3}",
    titles=spaced_table(
        "Sr.=señor, Sra.=señora, Srta.=señorita, Sres.=señores, Dr.=doctor, Dra.=doctora, Dña.=doña, Prof.=profesor, "
        "Profa.=profesora, Lic.=licenciado, Ing.=ingeniero, Gral.=general, Sta.=santa, Sto.=santo, Av. Avda.=avenida, "
        "p.ej.=por ejemplo, vs.=versus"
    ),
    before_numbers=table(
        "n.º nº n° núm.=número, pág. p.=página, págs. pp.=páginas, art.=artículo, cap.=capítulo, "
        "vol.=volumen, fig.=figura, tel.=teléfono"
    ),
    abbreviations=spaced_table(
        "etc.=etcétera, Ud. Vd.=usted, Uds. Vds.=ustedes, EE.UU. EEUU=Estados Unidos, a.C.=antes de Cristo, "
        "d.C.=después de Cristo, aprox.=aproximadamente, dpto. depto.=departamento, Cía.=compañía"
    ),
    openers=(
        "el la los las lo un una este esta esto ese esa eso yo tú él ella nosotros ellos mi su sus se me "
        "qué quién cómo cuándo dónde y pero luego entonces después si no en por para con al es hay gracias"
    ),
)
