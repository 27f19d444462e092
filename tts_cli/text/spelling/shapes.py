"""Letters and digits in other shapes: ligatures, small capitals, and wide, circled or styled ones."""

import re
import unicodedata

COMPATIBLE = re.compile(
    "[ﬀ-ﬆ０-９Ａ-Ｚａ-ｚⅠ-ⅻⒶ-ⓩℂℊ-ℎℐ-ℒℕℙ-ℝℤℬℯ-ℱℳ㎎-㎏㎖-㎥\U0001d400-\U0001d7ff\U0001f130-\U0001f149]"
)
CIRCLED_NUMBER = re.compile("[①-⑳]")
SMALL_CAPITALS = str.maketrans("ᴀʙᴄᴅᴇꜰғɢʜɪᴊᴋʟᴍɴᴏᴘꞯǫʀꜱᴛᴜᴠᴡʏᴢ", "abcdeffghijklmnopqqrstuvwyz")
NOT_PHONETIC = re.compile("[ᴀᴄᴅᴇꜰᴊᴋᴍᴏᴘꞯꜱᴛᴜᴠᴡᴢ]")  # the other small capitals are also letters of the IPA


def plain_letters(text: str) -> str:
    if text.isascii():
        return text
    text = COMPATIBLE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = CIRCLED_NUMBER.sub(lambda match: f"({unicodedata.normalize('NFKC', match[0])})", text)
    return text.translate(SMALL_CAPITALS) if NOT_PHONETIC.search(text) else text
