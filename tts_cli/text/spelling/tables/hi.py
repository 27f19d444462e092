"""Hindi."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Language(
    code="hi",
    has_attached_words=True,
    words=table("negative=माइनस, to=से, and=और, per=प्रति, over=बटा, seconds=, →=से, &=और"),
    signs=table(
        "+=प्लस, −=माइनस, ×=गुणा, ÷=भाग, ²=का वर्ग, ³=का घन, ^=की घात, √=वर्गमूल, ≈=लगभग, "
        "±=प्लस माइनस, π=पाई, ∞=अनंत, ∑=योग, ∫=समाकलन, to=से, ==बराबर"
    ),
    in_hundreds=" सौ ",
    before_years="सन् सन साल वर्ष",
    currencies=table(
        "₹ INR Rs Rs. रु रु.=रुपया/रुपए+पैसा/पैसे, $ USD=डॉलर+सेंट, € EUR=यूरो+सेंट, £ GBP=पाउंड+पेंस, "
        "¥=येन, ₩=वॉन, ₺=लीरा, ৳=टका+पैसा/पैसे, ₦=नाइरा+कोबो"
    ),
    scales=table("हज़ार हजार=हज़ार, लाख=लाख, करोड़=करोड़, अरब=अरब"),
    units=table(
        "किमी कि.मी.=length-kilometer, सेमी=length-centimeter, किग्रा=mass-kilogram, mi=length-mile, "
        "yr=duration-year, qt=volume-quart"
    ),
    unit_names={"mass-tonne": "टन", "dB": "डेसिबल"},
    clock="{h} बजकर {m} मिनट",
    full_hour="{h} बजे",
    pads_minutes=False,
    after_times="बजे",
    day_halves=("सुबह {}", "दोपहर {}", "रात {}"),
    ordinal_endings=table("ला रा था ठा=ordinal-masculine, ली री थी ठी=ordinal-feminine"),
    suffix="(वाँ|वां|वीं|वी|वें|वे)",
    labels="अध्याय भाग पाठ खंड",
    before_codes="(?:कोड|पिन|ओटीपी|नंबर|अंक)(?: है| था)?",
    titles=spaced_table("डॉ.=डॉक्टर, प्रो.=प्रोफ़ेसर"),
    abbreviations=spaced_table("ई.पू.=ईसा पूर्व"),
    leading="ई डा श्री सं पं स्व कु बी सी डी जी जे के एल एम एन पी आर एस टी वी",
)
