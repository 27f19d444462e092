"""Verbs of speaking. They are one set, since those of one language hardly ever stand beside a name in another."""

ENGLISH = """
said say says ask asks asked answer answers answered reply replies replied cry cries cried exclaims exclaimed
adds added continues continued shouts shouted whispers whispered murmurs murmured mutters muttered calls called
acknowledged admitted admonished advised affirmed agreed announced apologised apologized appealed argued assented
asserted assured averred barked bawled began begged bellowed blurted blustered boomed breathed chimed chuckled
coaxed commanded commented complained conceded concluded confessed confided corrected countered croaked declared
demanded drawled echoed ejaculated enquired entreated explained expostulated faltered gasped giggled grinned groaned
growled grumbled grunted hinted hissed howled implored informed inquired insisted interjected interposed interrupted
jeered lamented laughed moaned mumbled mused objected observed offered ordered panted persisted piped pleaded
pondered prayed proceeded promised prompted pronounced proposed protested pursued queried questioned quoth quoted
reasoned recommenced reflected reiterated rejoined remarked reminded remonstrated repeated responded resumed retorted
returned roared sang scoffed scolded screamed shrieked sighed smiled snapped snarled sneered sniffed snorted sobbed
soliloquised soliloquized spluttered spoke squeaked stammered stated stuttered suggested teased thought thundered
told urged ventured volunteered vociferated wailed warned whimpered whined wondered wrote yawned yelled saying
adding asking crying exclaiming muttering observing shouting whispering related cautioned
"""
PHRASES = "went on|goes on|put in|broke in|cut in|struck in|burst out|broke out|kept on|pointed out"
FRENCH = """
dit dis disait demanda demandai demande répondit répondis répond reprit repris s'écria m'écriai cria murmura ajouta
répliqua fit continua répéta déclara soupira chuchota lança interrompit poursuivit s'exclama expliqua pensa
"""
OTHERS = """
sagte sagt fragte fragt rief ruft antwortete erwiderte entgegnete flüsterte murmelte meinte schrie sprach erklärte
seufzte brummte wiederholte versetzte dachte
dijo dije dice preguntó pregunté respondió contestó exclamó gritó murmuró susurró añadió replicó repuso insistió pensó
disse chiese domandò rispose esclamò gridò mormorò sussurrò aggiunse replicò
diz perguntou respondeu exclamou gritou murmurou sussurrou acrescentou
zei zegt vroeg vraagt antwoordde riep fluisterde mompelde
sa sade säger frågade svarade ropade viskade sagde spurgte svarede råbte spurte svarte ropte
sanoi kysyi vastasi huusi mondta kérdezte felelte kiáltotta
powiedział powiedziała zapytał zapytała spytał spytała odparł odparła odpowiedział odpowiedziała rzekł rzekła
zawołał zawołała krzyknął krzyknęła szepnął szepnęła řekl řekla odpověděl odpověděla
сказал сказала спросил спросила ответил ответила отвечал отвечала воскликнул воскликнула крикнул крикнула закричал
закричала прошептал прошептала проговорил проговорила продолжал продолжала добавил добавила заметил заметила
говорил говорила возразил возразила подумал подумала сказав запитав запитала відповів відповіла
"""
VERBS = frozenset(f"{ENGLISH} {FRENCH} {OTHERS}".split()) | frozenset(PHRASES.split("|"))
UNSPACED = "说|說|道|问|問|喊|答|言っ|言い|尋ね|聞い|叫ん|말했|물었|대답했|외쳤"  # Chinese, Japanese, Korean
