// One take: its request, its audio, and its card.
"use strict";

const NAME_LETTERS = 56; // of up to 4 bytes each, where a file's name may have 255
const OMISSIONS = ["unspoken", "left_out"]; // kinds of notice
const TOLD_ELSEWHERE = ["failed", "download"]; // by the take's error, and by its state while it waits
const NO_WORDS = "The text has no words to speak. Spaces, punctuation and emoji make no sound.";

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

function fromTemplate(id) {
  return $(id).content.firstElementChild.cloneNode(true);
}

class Take {
  static count = 0;

  #card = fromTemplate("take");
  #recording = new Recording();
  #player = new Player(this.#recording, () => this.#showPlayer());
  #request = new AbortController();
  #isWhole = false;
  #lacksWords = false;
  download = ""; // what the server must fetch first, in words

  constructor(text, voiceName) {
    this.fields = { input: text };
    this.number = ++Take.count;
    this.#name(voiceName);
    this.#part("blockquote").textContent = text;
    this.#part(".play").onclick = () => (this.#player.isPlaying ? this.#player.pause() : this.#player.play());
    this.#part(".keep").onclick = () => (this.#recording.isGrowing ? this.#stop() : this.#save());
    this.#part(".remove").onclick = () => this.#remove();
    this.#part(".position").oninput = event => this.#player.seek(event.target.valueAsNumber);
    this.#card.setAttribute("aria-label", `Take ${this.number}`);
  }

  // The card is shown at once; `order` then gives the request's other fields.
  // A failure before the first sound leaves no take, and is thrown. A later one is shown on the card.
  async make(order) {
    $("takes").prepend(this.#card);
    if (document.activeElement.closest(".removed")) this.#part(".play").focus();
    for (const place of document.querySelectorAll(".removed")) place.remove();
    this.#wait("Waiting for the server…");
    this.#player.play();
    this.#card.scrollIntoView({ block: "nearest" });
    try {
      await this.#receive(order);
      if (this.#recording.isSilent) throw new Error(`${NO_WORDS} ${this.#part(".notices").textContent}`.trim());
      this.#isWhole = !this.#lacksWords;
    } catch (error) {
      if (this.#recording.isSilent) this.#discard();
      if (this.#request.signal.aborted) return;
      if (this.#recording.isSilent) throw error;
      this.#part(".error").textContent = error.message;
    } finally {
      this.#finish();
    }
  }

  async #receive(order) {
    const { signal } = this.#request;
    const { fields, download } = await order(signal);
    Object.assign(this.fields, fields);
    this.download = download;
    if (download) this.#wait(`Waiting for the voice: ${download}…`);
    const reply = await server.speak(this.fields, signal);
    this.#describe(reply.headers);
    this.#part(".state").textContent = "Making speech…";
    for await (const part of audioOf(reply, notices => this.#showNotices(notices))) {
      this.#recording.append(part);
      this.#player.update();
    }
  }

  // A screen reader does not announce what a new card already holds.
  #wait(message) {
    this.#part(".state").textContent = message;
    $("announcement").textContent = `Take ${this.number}. ${message}`;
  }

  #finish() {
    this.#recording.isGrowing = false;
    $("announcement").textContent = "";
    this.#card.classList.toggle("incomplete", !this.#isWhole);
    this.#part(".state").textContent = this.#isWhole ? "" : "Incomplete: some of the text is not spoken.";
    this.#part(".keep").textContent = "Save";
    this.#player.update();
  }

  #showNotices(notices) {
    const told = notices.filter(notice => !TOLD_ELSEWHERE.includes(notice.kind));
    const text = told.map(notice => inPageWords(notice.message)).join("\n");
    if (this.#part(".notices").textContent !== text) this.#part(".notices").textContent = text;
    this.#lacksWords = notices.some(notice => OMISSIONS.includes(notice.kind));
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
    if (this.#recording.isSilent) this.#discard();
  }

  #save() {
    const link = document.createElement("a");
    const stem = fileStem(`${this.voice} ${this.fields.input}`);
    link.download = `take-${this.number}-${stem}${this.#isWhole ? "" : "-incomplete"}.wav`;
    link.href = URL.createObjectURL(this.#recording.file());
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000); // a browser may ask where to save it first
  }

  // It can be put back until the next take begins.
  #remove() {
    this.#stop();
    if (!this.#card.isConnected) return;
    const place = fromTemplate("removed");
    const undo = place.querySelector("button");
    place.querySelector("p").textContent = `Take ${this.number} is removed. You can undo that until you next speak.`;
    undo.setAttribute("aria-label", `Undo removing take ${this.number}`);
    undo.onclick = () => {
      place.replaceWith(this.#card);
      this.#part(".play").focus();
    };
    this.#card.replaceWith(place);
    undo.focus();
  }

  // It never was a take.
  #discard() {
    if (!this.#card.isConnected) return;
    this.#player.pause();
    if (this.#card.contains(document.activeElement)) $("speak").focus();
    this.#card.remove();
    if (this.number === Take.count) Take.count -= 1;
  }
}
