"""Portuguese."""

from tts_cli.text.spelling.grammar.romance import Portuguese
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Portuguese(
    code="pt",
    words=table(
        "comma=vírgula, point=ponto, to=a, and=e, of=de, per=por, cents=e, over=sobre, versus=a, &=e, "
        "→=para, years=, §=parágrafo, §§=parágrafos"
    ),
    address_signs=table(
        ".=ponto, /=barra, @=arroba, -=hífen, _=sublinhado, :=dois pontos, +=mais, ?=interrogação, &=e, "
        "#=cerquilha, ~=til, %=por cento"
    ),
    masculine="cardinal-masculine",
    feminine_nouns=(
        r"(?!(?:dia|mapa|planeta|\w*(?:grama|blema|tema|ista|nauta|-hora)|idioma|clima|poema|sintoma"
        r"|atleta|poeta)s?$)(?:\w*(?:as?|[çs]ão|[çs]ões|dades?|gem|gens)|vez|vezes|mulher|mulheres|colher"
        r"|colheres|luz|luzes|flor|flores|cor|cores|(?:noite|tarde|mão|mãe|irmã|maçã|manhã|foto|moto|parte"
        r"|classe|chave|lei|rede|série|espécie|frase|fonte|morte|equipe)s?)"
    ),
    not_nouns=(
        "a à às ao aos as os o de da das do dos em na nas no nos e é ou que era foi para pela pelas "
        "pelos por com sem se um uma mais menos mas após contra está cada"
    ),
    singular="1",
    currencies=table(
        "€ EUR euro euros=euro/euros+centavo/centavos, $ US$ USD=dólar/dólares+centavo/centavos, "
        "£ GBP=libra/libras+pêni/pence, R$ BRL=real/reais+centavo/centavos, ¥ JPY=iene/ienes"
    ),
    scales=table(
        "mil=mil/mil, milhão milhões mi=milhão/milhões, bilhão bilhões bi=bilhão/bilhões, "
        "trilhão trilhões tri=trilhão/trilhões"
    ),
    units=table("seg=duration-second, hs hrs=duration-hour"),
    unit_names={"dB": "decibel/decibéis"},
    parts={2: "meio/meios", 3: "terço/terços"},
    date="{day} de {month}",
    full_date="{day} de {month} de {year}",
    ordinal_days=1,
    before_dates="dia em até",
    after_days="(?: de)? ",
    clock="{h} {hours} e {m}",
    full_hour="{h} {hours}",
    hour_form="cardinal-feminine",
    pads_minutes=False,
    hour_letter="h",
    before_times="às das pelas",
    after_times="h|hs|hrs|horas?",
    day_halves=("da manhã", "da tarde", "da noite"),
    ordinal_endings=table("º ᵒ=ordinal-masculine, ª ᵃ=ordinal-feminine"),
    labels=(
        "século séculos capítulo tomo livro ato título parte artigo anexo volume página número linha "
        "fase tipo ano sala nível passo"
    ),
    ranked="(?i)século|guerra",
    regnal_ordinals=10,
    before_codes=r"código(?: de \w+| postal)?|senha|pin|cep|telefone|tel\.|celular|ramal|ligue(?: para)?",
    titles=spaced_table(
        "Sr. sr.=senhor, Sra. sra.=senhora, Srta.=senhorita, Srs.=senhores, Dr. dr.=doutor, "
        "Dra. dra.=doutora, Prof. prof.=professor, Profa. Prof.ª=professora, Eng.=engenheiro, "
        "Exmo.=excelentíssimo, Exma.=excelentíssima, Sta.=santa, Sto.=santo, Av.=avenida, "
        "p.ex.=por exemplo, vs.=versus"
    ),
    before_numbers=table(
        "n.º nº n°=número, pág. p.=página, págs. pp.=páginas, art.=artigo, cap.=capítulo, vol.=volume, "
        "fig.=figura, tel.=telefone, apto. ap.=apartamento"
    ),
    abbreviations=spaced_table(
        "etc.=et cetera, a.C.=antes de Cristo, d.C.=depois de Cristo, aprox.=aproximadamente, "
        "Ltda.=limitada, Cia.=companhia, séc.=século"
    ),
    openers=(
        "o a os as um uma este esta isto isso esse essa eu tu ele ela nós eles você meu seu sua que quem "
        "como quando onde e mas depois então se não em no na por para com é há obrigado"
    ),
)
