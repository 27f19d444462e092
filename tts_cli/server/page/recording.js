// The server's WAV, mono and of 16 bits, which grows as it arrives.
"use strict";

const WAV = { riffSize: 4, rate: 24, dataSize: 40, samples: 44 }; // offsets in bytes

class Recording {
  #bytes = new Uint8Array(1 << 16);
  #size = 0;
  isGrowing = true;

  append(part) {
    const size = this.#size + part.length;
    if (size > this.#bytes.length) {
      const larger = new Uint8Array(2 * size);
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#bytes.set(part, this.#size);
    this.#size = size;
  }

  get #view() {
    return new DataView(this.#bytes.buffer);
  }

  get rate() {
    return this.#view.getUint32(WAV.rate, true);
  }

  // In samples.
  get length() {
    return Math.max(0, (this.#size - WAV.samples) >> 1);
  }

  get seconds() {
    return this.length && this.length / this.rate;
  }

  get isSilent() {
    return new Int16Array(this.#bytes.buffer, WAV.samples, this.length).every(sample => sample === 0);
  }

  samplesFrom(start) {
    const whole = new Int16Array(this.#bytes.buffer, WAV.samples + 2 * start, this.length - start);
    return new Float32Array(whole).map(sample => sample / 32768);
  }

  // The header was sent before the sizes were known.
  file() {
    const size = WAV.samples + 2 * this.length;
    this.#view.setUint32(WAV.riffSize, size - 8, true);
    this.#view.setUint32(WAV.dataSize, size - WAV.samples, true);
    return new Blob([this.#bytes.subarray(0, size)], { type: "audio/wav" });
  }
}
