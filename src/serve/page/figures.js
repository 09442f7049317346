// Numbers, times and rates.

const RATE_SAMPLES = 4;

export function number(value, decimals = 0) {
  if (!Number.isFinite(value)) return "–";
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value.toLocaleString("en", digits);
}

export function clock(seconds) {
  const pad = (value) => String(Math.floor(value)).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${pad((seconds / 60) % 60)}:${pad(seconds % 60)}`;
}

/** How fast a count has risen over its last few samples. */
export class Rate {
  #samples = [];

  update(time, count) {
    if (count < this.#samples.at(-1)?.count) this.#samples = []; // The camera has started again.
    this.#samples = [...this.#samples, { time, count }].slice(-RATE_SAMPLES);
    const [first] = this.#samples;
    return (count - first.count) / (time - first.time);
  }
}
