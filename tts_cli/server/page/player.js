// Plays a recording that may still be growing, which an audio element cannot. One plays at a time.
"use strict";

const LEAD_SECONDS = 0.1; // between queueing samples and hearing them
const TICK_MS = 50;

class Player {
  static current = null;
  static #last = null; // to have played

  #context = null;
  #timer = null;
  #start = 0; // the sample at which this unbroken stretch began, or at which it is paused
  #queued = 0; // the first sample that is not yet queued
  #origin = 0; // when sample 0 would have played, in samples of the context's clock

  constructor(recording, onChange) {
    this.recording = recording;
    this.onChange = onChange;
  }

  get isPlaying() {
    return Player.current === this;
  }

  get seconds() {
    return this.#position && this.#position / this.recording.rate;
  }

  get #now() {
    return Math.round(this.#context.currentTime * this.recording.rate);
  }

  get #position() {
    if (!this.#context) return this.#start;
    return Math.min(Math.max(this.#now - this.#origin, this.#start), this.#queued);
  }

  get #isOver() {
    return !this.recording.isGrowing && this.#position >= this.recording.length;
  }

  // Going to another recording rewinds this one, so that each is compared from its start.
  play() {
    Player.current?.pause();
    if (Player.#last !== this) Player.#last?.seek(0);
    Player.current = this;
    Player.#last = this;
    if (this.#isOver) this.#start = 0;
    if (navigator.audioSession) navigator.audioSession.type = "playback"; // or a phone's mute switch silences it
    this.#timer = setInterval(() => this.update(), TICK_MS);
    this.update();
  }

  pause() {
    if (!this.isPlaying) return;
    Player.current = null;
    clearInterval(this.#timer);
    this.#silence();
    this.onChange();
  }

  seek(seconds) {
    this.#silence();
    this.#start = Math.min(Math.round(seconds * this.recording.rate), this.recording.length);
    this.update();
  }

  // Call this when the recording has changed. Timers alone are too slow in a tab that is not in front.
  update() {
    if (this.isPlaying && this.#isOver) this.pause();
    if (this.isPlaying && this.recording.length) this.#queue();
    this.onChange();
  }

  #silence() {
    this.#start = this.#position;
    this.#context?.close();
    this.#context = null;
  }

  // The context has the recording's own rate, so that the parts join on whole samples, with no click.
  #queue() {
    const { rate, length } = this.recording;
    const isNew = !this.#context;
    if (isNew) {
      this.#context = new AudioContext({ sampleRate: rate });
      this.#queued = this.#start;
    }
    const hasMore = this.#queued < length;
    const hasRunDry = this.#origin + this.#queued <= this.#now;
    if (isNew || (hasMore && hasRunDry)) {
      this.#start = this.#queued;
      this.#origin = this.#now + Math.round(LEAD_SECONDS * rate) - this.#queued;
    }
    if (!hasMore) return;
    const buffer = this.#context.createBuffer(1, length - this.#queued, rate);
    buffer.copyToChannel(this.recording.samplesFrom(this.#queued), 0);
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#context.destination);
    source.start((this.#origin + this.#queued) / rate);
    this.#queued = length;
  }
}
