// The form: speaking, the key, the shortcuts, and what is shown when something fails.
"use strict";

const RETRY_MS = 2000; // while the server does not answer

const controls = new Controls();
const voiceList = new VoiceList(voice => controls.choose(voice).catch(report), report);
let retry = null;
let beganOnButton = false; // the latest run of clicks

function show(place, message) {
  place.textContent = message;
  place.scrollIntoView({ block: "nearest" });
}

function report(error) {
  if (error instanceof NoAnswerError) {
    if (!$("connection").textContent) $("connection").textContent = `${error.message} This page keeps trying.`;
    clearTimeout(retry);
    retry = setTimeout(refresh, RETRY_MS);
    return;
  }
  $("connection").textContent = "";
  if (error instanceof KeyError) {
    $("unlock").hidden = false;
    $("key").focus();
    $("key").select();
  }
  show($("unlock").hidden ? $("problem") : $("key-problem"), error.message);
}

// Asks again for all that the page shows of the server.
async function refresh() {
  const before = voiceList.chosen?.id;
  try {
    await voiceList.load();
    if ($("connection").textContent) $("problem").textContent = "";
    $("connection").textContent = "";
    if (!$("unlock").hidden) {
      $("unlock").hidden = true;
      $("search").focus();
    }
    if (voiceList.chosen?.id === before) await controls.choose(voiceList.chosen); // a new one is described already
  } catch (error) {
    report(error);
  }
}

// The take is of the form as it is now, however long the server takes to answer.
async function speak() {
  $("problem").textContent = "";
  checkLength();
  const { values } = controls;
  const take = new Take($("text").value, $("chosen-name").textContent);
  await take.make(async signal => controls.order(await voiceList.settled(), values, signal));
  if (take.download) refresh();
}

$("form").onsubmit = event => {
  event.preventDefault();
  speak().catch(error => {
    report(error);
    if (error instanceof NoAnswerError) show($("problem"), "Nothing was spoken, as the server does not answer.");
  });
};

$("form").oninput = () => ($("problem").textContent = "");

$("unlock").onsubmit = event => {
  event.preventDefault();
  server.key = $("key").value.trim();
  $("key-problem").textContent = "";
  $("problem").textContent = "";
  refresh();
};

// A double click on a button is one press. Its second click would land on whatever the first one put there.
function ignoreSecondClick(event) {
  if (event.detail === 1) beganOnButton = Boolean(event.target.closest("button"));
  if (event.detail < 2 || !beganOnButton) return;
  event.preventDefault();
  event.stopPropagation();
}

for (const type of ["mousedown", "click"]) document.addEventListener(type, ignoreSecondClick, { capture: true });

document.onkeydown = event => {
  if (event.isComposing) return;
  if (event.key === "Escape" && Player.current) {
    event.preventDefault();
    Player.current.pause();
  }
  if (event.key !== "Enter") return;
  const isShortcut = event.ctrlKey || event.metaKey || event.target === $("voice");
  const isHeld = event.repeat && event.target !== $("text"); // that too is one press
  if (isShortcut || isHeld) event.preventDefault();
  if (isShortcut && !event.repeat) $($("unlock").hidden ? "form" : "unlock").requestSubmit();
};

refresh();
