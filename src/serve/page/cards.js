// A card for each stream, with its live preview.

import { byId, clone, fill } from "./dom.js";
import { number, Rate } from "./figures.js";
import { get, sleep } from "./server.js";

const PICTURE_INTERVAL_MS = 100;

// A browser opens six connections to a host, so the streams cannot have one each. Those in view
// take turns on a few, which leaves room for the figures.
const PICTURE_LOADERS = 3;
const LOADER_PAUSE_MS = 25;

const MESSAGES = {
  opening: "Opening…",
  running: "Waiting for a picture…",
  reconnecting: "No signal. Reconnecting…",
  ended: "Ended",
  failed: "Failed",
  offline: "",
};

/** One stream's picture and figures. */
class Card {
  element = clone("card");
  canvas = this.element.querySelector("canvas");
  #rate = new Rate();
  #tag = null;
  #loading = false;
  askedAt = -PICTURE_INTERVAL_MS;
  /** Whether its picture is shown elsewhere too, and so is wanted while the card is out of view. */
  mirrored = false;

  constructor({ stream, name }) {
    this.stream = stream;
    this.name = name;
  }

  get wantsPicture() {
    const due = performance.now() - this.askedAt >= PICTURE_INTERVAL_MS;
    const running = this.element.dataset.state === "running";
    return due && running && !this.#loading && (this.mirrored || inView.has(this.element));
  }

  show(status, uptime) {
    const frames = `${number(status.frames_out)} frames`;
    fill(this.element, {
      name: status.name,
      detail: [`Stream ${status.stream}`, status.devices, frames].filter(Boolean).join(" · "),
      error: status.error ?? status.output_error ?? "",
      rate: number(this.#rate.update(uptime, status.frames_out), 1),
      dropped: number(status.frames_dropped),
      latency: status.latency ? `${number(status.latency.p99 * 1000)} ms` : "–",
      reconnects: number(status.reconnects),
    });
    this.element.querySelector("h2").title = status.name;
    const progress = this.element.querySelector("progress");
    progress.hidden = !status.frames_expected;
    progress.value = (status.frames_out + status.frames_dropped) / (status.frames_expected || 1);
    this.setState(status.state);
  }

  setState(state) {
    this.element.dataset.state = state;
    fill(this.element, { state, message: state === "running" && this.#tag ? "" : MESSAGES[state] });
  }

  async loadPicture() {
    this.#loading = true;
    this.askedAt = performance.now();
    try {
      const known = this.#tag ? { "If-None-Match": this.#tag } : {};
      const response = await get(`preview/${this.stream}.jpg`, known);
      const body = await response.blob();
      if (response.status !== 200) return;
      const picture = await createImageBitmap(body);
      Object.assign(this.canvas, { width: picture.width, height: picture.height });
      this.element.style.setProperty("--ratio", picture.width / picture.height);
      this.element.classList.add("pictured");
      this.canvas.getContext("bitmaprenderer").transferFromImageBitmap(picture);
      this.#tag = response.headers.get("ETag");
      this.setState(this.element.dataset.state);
      this.element.dispatchEvent(new Event("picture"));
    } catch {
      // The last picture stays. If the run has gone, followStatus says so.
    } finally {
      this.#loading = false;
    }
  }
}

export const cards = new Map();
const inView = new WeakSet();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) inView.add(target);
    else inView.delete(target);
  }
});

export function removeCard(card) {
  observer.unobserve(card.element);
  card.element.remove();
  cards.delete(card.stream);
}

export function showStreams({ streams, uptime }) {
  // A rig may give a stream's number to another camera.
  const names = new Map(streams.map(({ stream, name }) => [stream, name]));
  for (const card of cards.values()) {
    if (names.get(card.stream) !== card.name) removeCard(card);
  }
  streams.forEach((status, place) => {
    if (!cards.has(status.stream)) {
      const card = new Card(status);
      cards.set(status.stream, card);
      byId("streams").insertBefore(card.element, byId("streams").children[place] ?? null);
      observer.observe(card.element);
    }
    cards.get(status.stream).show(status, uptime);
  });
}

async function loadPictures() {
  for (;;) {
    const waiting = [...cards.values()].filter((card) => card.wantsPicture && !document.hidden);
    const [longest] = waiting.sort((a, b) => a.askedAt - b.askedAt);
    await Promise.all([longest?.loadPicture(), sleep(LOADER_PAUSE_MS)]);
  }
}

export function followPictures() {
  for (let i = 0; i < PICTURE_LOADERS; ++i) loadPictures();
}
