"""Where CLDR's words for a number have a slip, or are not the ones that people say."""

# By language: patterns and their replacements, which are applied in order.
CORRECTIONS: dict[str, dict[str, str]] = {
    "ar": {
        "إثن": "اثن",
        "إحدى عشر(?!ة)": "أحد عشر",
        "ثمانية مائة": "ثمانمائة",
        "(ثلاث|أربع|خمس|ست|سبع|تسع)ة مائة": r"\1مائة",
        r"ألفين?\b": "ألفان",
        "مائتان (?=ألف|مليون|مليار)": "مائتا ",
        r"\bاثنان (مليون|مليار)": r"\1ان",
        r"(?<!مائ)(ة) مليون": r"\1 ملايين",
        r"(?<!مائ)(ة) مليار\b": r"\1 مليارات",
        "  ": " ",
    },
    "ca": {"(dos|tres|quatre|cinc|sis|set|vuit|nou)-cent\\b": r"\1-cents"},
    "cs": {"dva miliard": "dvě miliard"},
    "el": {"χίλιάδες": "χιλιάδες"},
    "es": {"octingésim": "octingentésim"},
    "hi": {"पन्द्रह": "पंद्रह"},
    "hr": {"deset i ": "deset "},
    "is": {
        "milliónur": "milljónir",
        "millión": "milljón",
        "(tvö|þrjú|fjögur|fimm|sex|sjö|átta|níu)hundrað": r"\1 hundruð",
    },
    "ja": {"〇": "零", "(?<![二三四五六七八九])千(?=.*[万億兆])|(?<=[万億兆])千": "一千"},
    "ko": {"^공$": "영"},
    "nl": {"^een$": "één"},  # it would be read as the article
    "pt": {"octingésim": "octingentésim"},
    "ro": {"ş": "ș", "ţ": "ț"},
    "ru": {"^одн(?:а|ой|у) (?=тысяч)": "", r"\b(тр|четыр)е([хм])(?=\b|с[от])": r"\1ё\2"},
    "sk": {"^dve tisíce": "dvetisíc", "dva miliard": "dve miliard"},
    "sr": {"десет и ": "десет "},
    "sv": {"^etthundra": "hundra", "^ettusen": "tusen", "entusen": "ettusen"},
    "sw": {",": ""},
    "th": {"\u200b": ""},
    "uk": {"^одна (?=тисяча)": ""},
    "vi": {"lẻ": "linh"},
    "yue": {"億(?=[^千零萬]+萬)": "億零", "^二(?=[百千萬億])": "兩"},
    "zh": {"〇": "零", "亿(?=[^千零万]+万)": "亿零", "^二(?=[千万亿])|(?<=[万亿])二(?=千)": "两"},
}

# Where CLDR's rules would say another number, such as 2000 for 3000: a rule set, a value, and its rule.
MISSING_RULES: dict[str, list[tuple[str, int, str]]] = {
    "hr": [("ordinal-masculine", 600, "šeststoti;"), ("ordinal-masculine", 601, "šeststo →→;")],
    "lt": [
        ("thousands", 100, "šimtas →%%spellout-thousands→;"),
        ("thousands", 200, "←%spellout-cardinal-masculine← šimtai →%%spellout-thousands→;"),
    ],
    "sl": [
        ("cardinal-masculine", 3 * 10**3, "←← tisoč[ →→];"),
        ("cardinal-masculine", 3 * 10**6, "←← milijone[ →→];"),
        ("cardinal-masculine", 3 * 10**9, "←← milijarde[ →→];"),
        ("cardinal-masculine", 3 * 10**12, "←← bilijone[ →→];"),
    ],
}
