// One take: its request, its audio, and its card.
"use strict";

const NAME_LETTERS = 56; // of up to 4 bytes each, where a file's name may have 255

function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  const rest = ((tenths % 600) / 10).toFixed(1);
  return `${Math.floor(tenths / 600)}:${rest.padStart(4, "0")}`;
}

// Only letters, digits, _ and -, which mean nothing to a file system or a shell.
function fileStem(text) {
  const words = text.normalize("NFC").match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  return [...words.join("-")].slice(0, NAME_LETTERS).join("").replace(/-$/, "");
}

class Take {
  static count = 0;

  #card = $("take").content.firstElementChild.cloneNode(true);
  #recording = new Recording();
  #player = new Player(this.#recording, () => this.#showPlayer());
  #request = new AbortController();
  #isWhole = false;
  #lacksWords = false;

  constructor(fields, voiceName) {
    this.fields = fields;
    this.number = ++Take.count;
    this.#name(voiceName);
    this.#part("blockquote").textContent = fields.input;
    this.#part(".state").textContent = "Making speech…";
    this.#part(".play").onclick = () => (this.#player.isPlaying ? this.#player.pause() : this.#player.play());
    this.#part(".keep").onclick = () => (this.#recording.isGrowing ? this.#stop() : this.#save());
    this.#part(".remove").onclick = () => this.#remove();
    this.#part(".position").oninput = event => this.#player.seek(event.target.valueAsNumber);
    this.#card.setAttribute("aria-label", `Take ${this.number}`);
  }

  // A failure before the first sound leaves no take, and is thrown. A later one is shown on the card.
  async make() {
    $("takes").prepend(this.#card);
    this.#player.play();
    try {
      await this.#receive();
      this.#isWhole = !this.#lacksWords;
    } catch (error) {
      const isStopped = this.#request.signal.aborted;
      if (!this.#recording.length && this.#card.isConnected) this.#remove();
      if (isStopped) return;
      if (!this.#recording.length) throw error;
      this.#part(".error").textContent = error.message;
    } finally {
      this.#recording.isGrowing = false;
      this.#part(".state").textContent = this.#isWhole ? "" : "Incomplete: some of the text is not spoken.";
      this.#part(".keep").textContent = "Save";
      this.#player.update();
    }
  }

  async #receive() {
    const reply = await server.speak(this.fields, this.#request.signal);
    this.#describe(reply.headers);
    for await (const part of audioOf(reply, notices => this.#showNotices(notices))) {
      this.#recording.append(part);
      this.#player.update();
    }
  }

  #showNotices(notices) {
    const told = notices.filter(notice => notice.kind !== "failed"); // the error says that
    this.#part(".notices").textContent = told.map(notice => notice.message).join("\n");
    this.#lacksWords = notices.some(notice => notice.kind === "unspoken");
  }

  #part(selector) {
    return this.#card.querySelector(selector);
  }

  #name(voice) {
    this.voice = voice;
    this.#part("h3").textContent = `${this.number}. ${voice}`;
  }

  #describe(headers) {
    const used = name => decodeURIComponent(headers.get(`x-tts-${name}`));
    const { lang, speed, instructions } = this.fields;
    const facts = [used("engine")];
    if (lang) facts.push(languageName(lang));
    if (speed) facts.push(`speed ${speed}`);
    if ("seed" in this.fields) facts.push(`seed ${used("seed")}`);
    if (instructions) facts.push(headers.has("x-tts-ignored") ? "instructions ignored" : `“${instructions}”`);
    this.#name(used("voice"));
    this.#part(".about").textContent = facts.join(" · ");
  }

  #showPlayer() {
    const { isPlaying, seconds } = this.#player;
    const total = this.#recording.seconds;
    const label = isPlaying ? "Pause" : "Play";
    if (this.#part(".play").textContent !== label) this.#part(".play").textContent = label;
    this.#card.classList.toggle("playing", isPlaying);
    this.#part(".time").textContent = `${clock(seconds)} / ${clock(total)}`;
    this.#part(".position").max = total;
    this.#part(".position").value = seconds;
    this.#part(".position").setAttribute("aria-valuetext", `${Math.floor(seconds)} seconds`);
  }

  #stop() {
    this.#request.abort();
    this.#player.pause();
  }

  #save() {
    const link = document.createElement("a");
    const stem = fileStem(`${this.voice} ${this.fields.input}`);
    link.download = `take-${this.number}-${stem}${this.#isWhole ? "" : "-incomplete"}.wav`;
    link.href = URL.createObjectURL(this.#recording.file());
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000); // a browser may ask where to save it first
  }

  #remove() {
    this.#stop();
    if (this.#card.contains(document.activeElement)) {
      const neighbour = this.#card.nextElementSibling ?? this.#card.previousElementSibling;
      (neighbour?.querySelector(".play") ?? $("speak")).focus();
    }
    this.#card.remove();
    if (!this.#recording.length && this.number === Take.count) Take.count -= 1; // it never was a take
  }
}
