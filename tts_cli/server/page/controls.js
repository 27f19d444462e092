// The chosen voice: what the server says of it, and the controls that it honours.
"use strict";

const CONTROLS = ["instructions", "speed", "lang", "seed"]; // each is named as its field in a request

function downloadOf(about) {
  return about.download_bytes ? `${sizeText(about.download_bytes)} to download` : "to download";
}

class Controls {
  #voice = null;
  #about = null; // of that voice, once the server has answered
  #request = null;

  // Until the server answers, and if it does not, the controls stay as they are.
  async choose(voice) {
    this.#request?.abort();
    const request = (this.#request = new AbortController());
    this.#voice = voice;
    this.#about = null;
    this.#showVoice();
    try {
      if (voice) await this.#describe(voice, request.signal);
    } catch (error) {
      if (!request.signal.aborted) throw error;
    }
  }

  // As text: a seed may be too long for a number.
  get values() {
    return Object.fromEntries(CONTROLS.map(name => [name, $(name).value.trim()]));
  }

  // Those of the values that this voice honours, as a request's fields, and what it has yet to download.
  async order(voice, values, signal) {
    const about = (voice.id === this.#voice?.id && this.#about) || (await this.#describe(voice, signal));
    const honoured = CONTROLS.filter(name => about.fields.includes(name));
    const fields = Object.fromEntries(honoured.map(name => [name, values[name]]));
    if (!about.languages.includes(fields.lang)) delete fields.lang; // it may be the last voice's
    return { fields: { ...fields, voice: about.id }, download: about.on_disk ? "" : downloadOf(about) };
  }

  async #describe(voice, signal) {
    const about = await server.get(`voices/${encodeURIComponent(voice.id)}`, signal);
    if (voice.id === this.#voice?.id) {
      this.#about = about;
      this.#showVoice();
      this.#showControls();
    }
    return about;
  }

  #showVoice() {
    const voice = this.#voice;
    const about = this.#about;
    if (!voice) {
      $("chosen-name").textContent = "No voice is chosen.";
      $("chosen-about").textContent = "";
      return;
    }
    const known = about ?? voice;
    const place = known.on_disk ? "on disk" : `${downloadOf(known)} on first use`;
    $("chosen-name").textContent = about && voice.id === "default" ? `${about.name} (default)` : voice.name;
    $("chosen-about").textContent = [...factsOf(voice), voice.note, place].filter(Boolean).join(" · ");
  }

  #showControls() {
    const { fields, languages, speed, seed } = this.#about;
    fillMenu($("lang"), "Automatic", languages.map(tag => new Option(languageName(tag), tag)));
    $("speed").defaultValue = Number(speed.toFixed(2)); // the box takes no finer step
    $("seed").placeholder = seed ?? "Random";
    for (const name of CONTROLS) {
      $(name).disabled = !fields.includes(name);
      $(name).parentElement.hidden = $(name).disabled;
    }
  }
}
