"""Ukrainian."""

from tts_cli.text.spelling.grammar.slavic import Slavic
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Slavic(
    code="uk",
    words=table("point=крапка, and=і, per=на, over=дріб, →=стрілка, &=і"),
    signs=table(
        "+=плюс, −=мінус, ×=помножити на, ÷=поділити на, <=менше, >=більше, ²=у квадраті, ³=у кубі, "
        "^=у степені, √=корінь з, ==дорівнює"
    ),
    neuter_nouns=r"\w+[ое]",
    not_nouns="і й та або а але в у на з до від по за для не це",
    plurals="one few many other",
    currencies=table(
        "₴ UAH грн грн.=гривня/гривні/гривень/гривні+копійка/копійки/копійок/копійки, "
        "$ USD=долар/долари/доларів/долара+цент/центи/центів/цента"
    ),
    units=table("м=length-meter, л=volume-liter, т=mass-tonne"),
    date="{day} {month}",
    full_date="{day} {month} {year} року",
    ordinal_days=31,
    day_form="masculine-genitive",
    after_years=r"року|р\.",
    ordinal_endings=table(
        "й=masculine-nominative, го=masculine-genitive, му=masculine-locative, "
        "ша га тя та ма=feminine-nominative, х=plural-genitive"
    ),
    before_numbers=table("№=номер"),
    abbreviations=spaced_table("т.д.=так далі"),
    leading="вул проф акад ім просп св напр",
    shortened="рр ст грн коп тис млн млрд див обл буд кв стор тел ін",
    in_time="у в",
    feminine_by_case={
        "nominative": r"\w+[аяую]|ніч",
        "two": r"(?:годин|хвилин|секунд|тонн|книг|книжк|людин|особ|сторінк|копійк|жінк)и|гривні|тисячі",
    },
    ordinals=(
        "перший другий третій четвертий пʼятий шостий сьомий восьмий девʼятий десятий одинадцятий "
        "дванадцятий тринадцятий чотирнадцятий пʼятнадцятий шістнадцятий сімнадцятий вісімнадцятий "
        "девʼятнадцятий двадцятий тридцятий сороковий пʼятдесятий шістдесятий сімдесятий вісімдесятий "
        "девʼяностий сотий двохсотий трьохсотий чотирьохсотий пʼятисотий шестисотий семисотий "
        "восьмисотий девʼятисотий тисячний двохтисячний"
    ),
    declensions=table("ий=ий ого ому им ому а ої ій у е і их, ій=ій ього ьому ім ьому я ьої ій ю є і іх"),
    periods=table("р.=рік року року роком році, ст.=століття століття століттю століттям столітті"),
)
