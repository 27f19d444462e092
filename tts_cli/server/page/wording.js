// Numbers, languages and the server's messages, as the page words them.
"use strict";

const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language", languageDisplay: "standard" });

function languageName(tag) {
  try {
    return LANGUAGE_NAMES.of(tag);
  } catch {
    return tag; // an engine may have tags of its own
  }
}

function figure(number) {
  return number.toLocaleString("en");
}

function counted(number, noun) {
  return `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function sizeText(bytes) {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.max(1, Math.round(bytes / 1e3))} kB`;
}

const QUOTE = /(?<!\w)(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")/; // the user's own words, as Python quotes them
const COMMAND = /`[^`]*`|--allow-[a-z]+/; // for whoever runs the server
const VERBATIM = new RegExp(`${QUOTE.source}|${COMMAND.source}`, "g");
const FLAG = /(?<![\w-])(?:--(?=[a-z])|-(?=[a-z] ))/g;
const OUT_OF_REACH = new RegExp(`${FLAG.source}|hotwords|/v1/|^So (would|does) |the other fields`);
const REWORDED = [
  [/\/v1\/audio\/voices lists voices for it/, "Search for that language to find a voice"],
  [/(?<=\. )model .*? would work/, "Choose another voice"],
  [/Check lang\b/, "Check the language"],
  [/ for lang\b/, ""],
  [/speak lang /, "speak "],
];

// A remedy that needs a flag or a field which the page lacks is left out.
function inPageWords(message) {
  const kept = [];
  let text = message.replaceAll("\0", "").replace(VERBATIM, part => `\0${kept.push(part) - 1}\0`);
  for (const [pattern, words] of REWORDED) text = text.replace(pattern, words);
  const [cause, ...remedies] = text.split(/(?<=[.?]) /);
  const sentences = [cause.replace(FLAG, ""), ...remedies.filter(remedy => !OUT_OF_REACH.test(remedy))];
  return sentences.join(" ").replace(/\0(\d+)\0/g, (_, index) => kept[index]);
}
