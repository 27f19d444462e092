// Calls to the server. Every failure is an Error whose message is fit to show.
"use strict";

class KeyError extends Error {}
class NoAnswerError extends Error {}

const server = {
  key: "",

  async call(path, options = {}) {
    const headers = { "content-type": "application/json" };
    if (this.key) {
      const bytes = new TextEncoder().encode(this.key); // a header holds bytes, not characters
      headers.authorization = `Bearer ${String.fromCharCode(...bytes)}`;
    }
    const reply = await fetch(`v1/audio/${path}`, { headers, ...options }).catch(() => {
      throw new NoAnswerError("The server does not answer. Check that `tts serve` is still running.");
    });
    if (reply.status === 401) {
      throw new KeyError(this.key ? "That is not the server's API key." : "This server needs its API key.");
    }
    if (!reply.ok) {
      const body = await reply.json().catch(() => null); // a proxy's refusal is not in our form
      throw new Error(inPageWords(body?.error?.message ?? `The server answered ${reply.status} ${reply.statusText}.`));
    }
    return reply;
  },

  async get(path, signal) {
    const reply = await this.call(path, { signal });
    return reply.json();
  },

  async voices(search) {
    const { voices } = await this.get(search ? `voices?${new URLSearchParams({ search })}` : "voices");
    return voices;
  },

  // Events, unlike bare audio, can say why speech broke off.
  speak(fields, signal) {
    const body = JSON.stringify({ ...fields, response_format: "wav", stream_format: "sse" });
    return this.call("speech", { method: "POST", body, signal });
  },
};

async function* eventsOf(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) return;
    const events = (rest + value).split("\n\n");
    rest = events.pop();
    for (const event of events) yield JSON.parse(event.slice("data: ".length));
  }
}

// The bytes of a reply from `speak`, as they arrive. Its headers have the first notices, and its last event all.
async function* audioOf(reply, showNotices) {
  showNotices(JSON.parse(reply.headers.get("x-tts-notices") ?? "[]"));
  for await (const event of eventsOf(reply)) {
    if (event.notices) showNotices(event.notices);
    if (event.type === "speech.audio.done") return;
    if (event.type === "error") throw new Error(inPageWords(event.error.message));
    yield Uint8Array.from(atob(event.audio), char => char.charCodeAt(0));
  }
  throw new Error("The reply broke off. Check that `tts serve` is still running, and what its log says.");
}
