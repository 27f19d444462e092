"""What a player can be told to do, by a key or by `tts player`. Help imports this, so it is light."""

ACTIONS = {
    "pause": "Pause.",
    "play": "Go on.",
    "toggle": "Pause, or go on.",
    "next": "Go to the next sentence.",
    "back": "Go to the sentence before.",
    "next-paragraph": "Go to the next paragraph.",
    "back-paragraph": "Go to the start of this paragraph, and from there to the one before.",
    "next-chapter": "Go to the next chapter.",
    "back-chapter": "Go to the start of this chapter, and from there to the one before.",
    "faster": "Add 0.1 to the speed.",
    "slower": "Take 0.1 from it.",
    "status": "Print what is being heard.",
}
