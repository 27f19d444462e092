// The list of voices. The server searches it, as `tts voices` does, and the menus narrow what it finds.
"use strict";

const $ = id => document.getElementById(id);
const UNSTATED = "Not stated";

// Keeps the menu's choice, if that is still on offer.
function fillMenu(menu, blank, options) {
  const chosen = menu.value;
  options.sort((a, b) => a.text.localeCompare(b.text));
  menu.replaceChildren(new Option(blank, ""), ...options);
  if (options.some(option => option.value === chosen)) menu.value = chosen;
}

const FILTERS = {
  "by-language": voice => languageName(voice.language.split("-")[0]),
  "by-engine": voice => voice.engine,
  "by-gender": voice => voice.gender ?? UNSTATED,
};

class VoiceList {
  #voices = [];
  #found = [];
  #foundBy = ""; // the words
  #hasFailed = false; // the last search
  #lastId = null; // outlasts a search that finds nothing
  chosen = null; // always one that is shown

  constructor(onChoose, onFailure) {
    this.onChoose = onChoose;
    $("search").oninput = () => this.#search().catch(onFailure);
    $("filters").onchange = () => this.#show();
    $("voice").onchange = () => this.#choose(this.#found.find(voice => voice.id === $("voice").value));
  }

  get #words() {
    return $("search").value.trim();
  }

  async load() {
    this.#voices = await server.voices();
    for (const [id, valueOf] of Object.entries(FILTERS)) {
      const values = new Set(this.#voices.map(valueOf));
      const options = [...values].filter(Boolean).map(value => new Option(value));
      fillMenu($(id), "Any", options);
      $(id).parentElement.hidden = values.size < 2;
    }
    await this.#search();
  }

  // The chosen voice, once the list answers to what is in the search box.
  async settled() {
    if (!this.#voices.length) await this.load();
    while (this.#foundBy !== this.#words) await this.#search();
    if (!this.chosen) throw new Error("No voice matches. Change the search or the filters, and choose one.");
    return this.chosen;
  }

  // If it fails, the list stays as it was.
  async #search() {
    const words = this.#words;
    let found = null;
    $("voice").setAttribute("aria-busy", true);
    try {
      found = words ? await server.voices(words) : this.#voices;
    } finally {
      if (words === this.#words) {
        if (found) [this.#found, this.#foundBy] = [found, words];
        this.#hasFailed = !found;
        $("voice").setAttribute("aria-busy", false);
        this.#show();
      }
    }
  }

  #choose(voice) {
    const isNew = voice?.id !== this.chosen?.id;
    this.chosen = voice;
    this.#lastId = voice?.id ?? this.#lastId;
    if (isNew) this.onChoose(voice);
  }

  #show() {
    const shown = this.#found.filter(voice => passesMenus(voice));
    shown.sort((a, b) => b.on_disk - a.on_disk);
    const hasDownloads = this.#voices.some(voice => !voice.on_disk);
    $("voice").replaceChildren(...(hasDownloads ? groupsFor(shown) : shown.map(optionFor)));
    $("count").textContent = shown.length ? `${shown.length} of ${this.#voices.length}` : "No voice matches";
    $("caveat").textContent = this.#caveat();
    const voice = shown.find(each => each.id === this.#lastId) ?? shown[0] ?? null;
    if (voice) $("voice").value = voice.id;
    this.#choose(voice);
  }

  #caveat() {
    if (this.#hasFailed) return "The search needs the server, so this is the list from before.";
    if (["", UNSTATED].includes($("by-gender").value)) return "";
    const { length } = this.#found.filter(voice => !voice.gender && passesMenus(voice, "by-gender"));
    return length ? `This hides ${counted(length, "voice")} with no stated gender. To list those, choose “${UNSTATED}”.` : "";
  }
}

function passesMenus(voice, except) {
  const menus = Object.entries(FILTERS).filter(([id]) => id !== except && $(id).value);
  return menus.every(([id, valueOf]) => $(id).value === valueOf(voice));
}

function factsOf(voice) {
  return [languageName(voice.language), voice.gender, voice.engine].filter(Boolean);
}

function optionFor(voice) {
  return new Option(`${voice.name} — ${factsOf(voice).join(", ")}`, voice.id);
}

function groupsFor(voices) {
  const groups = [true, false].map(isOnDisk => {
    const group = document.createElement("optgroup");
    group.label = isOnDisk ? "On disk" : "To download";
    group.append(...voices.filter(voice => voice.on_disk === isOnDisk).map(optionFor));
    return group;
  });
  return groups.filter(group => group.children.length);
}
