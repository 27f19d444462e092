"""How fast speech has lately been made, and so whether a sentence can start before it is whole."""

SAFE_RTF = 0.95


class Throughput:
    def __init__(self) -> None:
        self.made = 0.0  # seconds of recent audio
        self.cost = 0.0  # seconds of work that went into it
        self.longest = 0.0  # chunk so far, in seconds
        self.has_kept_up = False

    def add(self, seconds: float, cost: float) -> None:
        """Forget slowly, as the machine's load changes, but faster while chunks grow, as small ones cost more."""
        keep = 0.5 if seconds > 1.25 * self.longest else 0.9**seconds
        self.made = self.made * keep + seconds
        self.cost = self.cost * keep + cost
        self.longest = max(self.longest, seconds)

    def keeps_up(self, speech: float, pace: float = 1.0) -> bool:
        """Whether a sentence of which so many seconds are in hand can be played to its end without running dry."""
        rtf = self.cost / self.made if self.made else 1.0
        if self.has_kept_up:  # any cost above that is work on later sentences, which yields to this one
            rtf = min(rtf, SAFE_RTF)
        larger_chunk = 0.15 + 0.8 * rtf  # seconds that one takes to make
        is_safe = rtf * pace <= SAFE_RTF and speech / pace >= larger_chunk
        self.has_kept_up = self.has_kept_up or is_safe
        return is_safe
