"""French."""

from tts_cli.text.spelling.grammar.romance import French
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = French(
    code="fr",
    words=table(
        "comma=virgule, point=point, to=à, and=et, of=de, per=par, cents=, over=sur, versus=à, &=et, "
        "→=vers, years=, §=paragraphe, §§=paragraphes"
    ),
    address_signs=table(
        ".=point, /=slash, @=arobase, -=tiret, _=tiret bas, :=deux-points, +=plus, "
        "?=point d'interrogation, &=et, #=dièse, ~=tilde, %=pour cent"
    ),
    masculine="cardinal-masculine",
    feminine_nouns=(
        r"(?!(?:lycée|musée|trophée|côté|comité|été|traité|député|invité|silence|squelette|litre)s?$)"
        r"(?:\w*(?:tion|sion|té|ée|ette|elle|ance|ence|ure|ade|ude|ise|ie|ière|euse|trice|ine|aison|ille|onne|che)"
        r"|fois|seconde|minute|nuit|page|femme|place|part|voix|pièce|chambre|livre|tasse|cuillère|pomme|porte"
        r"|fenêtre|lampe|table|carte|ligne|étape|équipe|classe|chose|lettre|boîte|goutte|gousse|erreur|alerte)s?"
    ),
    singular=r"[01](?:[.,]\d\d?|,\d+)?",
    currencies=table(
        "€ EUR euro euros=euro/euros+centime/centimes, $ USD=dollar/dollars+cent/cents, "
        "£ GBP=livre/livres+penny/pence, CHF=franc/francs+centime/centimes, ¥ JPY=yen/yens"
    ),
    names_cents=False,
    scales=table(
        "mille k=mille/mille, million millions M=million/millions, milliard milliards Md Mds Mrd=milliard/milliards"
    ),
    units=table(
        "ko Ko=digital-kilobyte, Mo=digital-megabyte, Go=digital-gigabyte, To=digital-terabyte, mn=duration-minute"
    ),
    unit_names={"dB": "décibel/décibels", "speed-kilometer-per-hour": "kilomètre-heure/kilomètres-heure"},
    parts={2: "demi/demis", 3: "tiers/tiers", 4: "quart/quarts"},
    ordinal_days=1,
    before_dates="le du au",
    after_days="(?: de)? ",
    clock="{h} {hours} {m}",
    full_hour="{h} {hours}",
    hour_form="cardinal-feminine",
    minute_form="cardinal-feminine",
    pads_minutes=False,
    hour_letter="h",
    before_times="vers",
    after_times="h|heures?",
    day_halves=("du matin", "de l'après-midi", "du soir"),
    ordinal_endings=table(
        "er ᵉʳ e ᵉ è ème eme ième=ordinal-masculine, re ʳᵉ ère ere=ordinal-feminine, "
        "ers ᵉʳˢ es ᵉˢ èmes=ordinal-masculine-plural, res ʳᵉˢ ères=ordinal-feminine-plural"
    ),
    labels=(
        "chapitre tome livre acte scène titre partie article annexe volume page numéro ligne phase type an voie salle"
    ),
    regnal_ordinals=1,
    before_codes=r"code(?: de \w+| secret| pin)?|pin",
    titles=spaced_table(
        "M.=Monsieur, MM.=Messieurs, Mme Mme. Mᵐᵉ=Madame, Mmes Mᵐᵉˢ=Mesdames, "
        "Mlle Mlle. Mˡˡᵉ=Mademoiselle, Mlles Mˡˡᵉˢ=Mesdemoiselles, Dr Dr. Dʳ=Docteur, Drs Dʳˢ=Docteurs, "
        "Pr Pr.=Professeur, Mgr=Monseigneur, St St.=Saint, Ste=Sainte, p.ex.=par exemple, "
        "c.-à-d. c-à-d=c'est-à-dire, cf.=voir, env.=environ, bd bd.=boulevard"
    ),
    before_numbers=table(
        "n° nº №=numéro, nᵒˢ=numéros, p.=page, pp.=pages, art.=article, chap.=chapitre, vol.=volume, "
        "fig.=figure, tél.=téléphone"
    ),
    abbreviations=spaced_table(
        "etc.=et cetera, av.J.-C.=avant Jésus-Christ, apr.J.-C. ap.J.-C.=après Jésus-Christ, "
        "svp SVP s.v.p.=s'il vous plaît, Cie=Compagnie, RDV rdv=rendez-vous"
    )
    | {
        "av. J.-C.": "avant Jésus-Christ",
        "apr. J.-C.": "après Jésus-Christ",
        "ap. J.-C.": "après Jésus-Christ",
    },
    openers=(
        "le la les l un une des ce cet cette ces c cela je j tu il elle on nous vous ils elles mon son sa "
        "ses que qu qui quand comment pourquoi et mais donc puis alors ensuite si en dans pour par sur avec"
        " après au à merci"
    ),
)
