// What the user types: its length against the server's limit, and keeping it across a reload.
"use strict";

const LIMIT = Number($("length").dataset.limit);
const KEPT = ["text", "instructions"]; // in the tab's session storage; never the key

function textLength() {
  return [...$("text").value].length; // as the server counts: an emoji is one
}

function excess() {
  return Math.max(0, textLength() - LIMIT);
}

function showLength() {
  const over = excess() ? `: ${figure(excess())} too many` : "";
  $("length").textContent = `${figure(textLength())} of ${counted(LIMIT, "character")}${over}`;
  $("text").setAttribute("aria-invalid", excess() > 0);
}

function checkLength() {
  if (!excess()) return;
  throw new Error(`The text is ${counted(excess(), "character")} over the limit of ${figure(LIMIT)}. Speak it in parts.`);
}

try {
  for (const name of KEPT) {
    $(name).value = sessionStorage.getItem(name) ?? $(name).value;
    $(name).addEventListener("input", () => sessionStorage.setItem(name, $(name).value));
  }
} catch {
  $("kept").hidden = true; // the browser is set to store nothing
}

$("text").addEventListener("input", showLength);
showLength();
