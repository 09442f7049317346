// The dialog that plays an event's clip, or shows its snapshot.

import { byId, fill } from "./dom.js";
import { clearSnapshot, ratioOf, showSnapshot } from "./snapshot.js";
import { lengthOf, timeOf, whatOf } from "./wording.js";

const dialog = byId("viewer");
const video = dialog.querySelector("video");
const frame = dialog.querySelector(".snapshot");

let event = null;
let wantsClip = true;

const hasClip = () => video.hasAttribute("src");

function note() {
  if (hasClip()) return video.error ? "The clip has gone, or this browser cannot play it." : "";
  if (event.state === "open") return "The clip comes after the event's end.";
  return "No clip: it is not complete yet, or is not kept.";
}

function show() {
  // A clip that is loaded stays, whatever later updates say.
  const clipIsNew = event.clip && !hasClip();
  if (clipIsNew) video.src = event.clip;
  const showsClip = wantsClip && hasClip() && !video.error;
  if (clipIsNew && showsClip) play();
  video.hidden = !showsClip;
  frame.hidden = showsClip;
  dialog.style.setProperty("--ratio", ratioOf(event));
  showSnapshot(frame, event);

  const when = [timeOf(event), lengthOf(event)].filter(Boolean).join(" · ");
  fill(dialog, { name: event.name, what: whatOf(event), when, note: note() });
  byId("show-clip").disabled = !hasClip() || Boolean(video.error);
  byId("show-clip").setAttribute("aria-pressed", showsClip);
  byId("show-snapshot").disabled = !event.snapshot;
  byId("show-snapshot").setAttribute("aria-pressed", !showsClip);
  const file = showsClip || (wantsClip && video.error) ? event.clip : event.snapshot;
  byId("save").hidden = !file;
  byId("save").href = file ?? "";
}

/** A browser may refuse to start by itself, which leaves the controls. */
const play = () => video.play().catch(() => {});

function choose(clip) {
  wantsClip = clip;
  if (clip) play();
  else video.pause();
  show();
}

function unload() {
  event = null;
  clearSnapshot(frame);
  frame.style.removeProperty("--ratio");
  video.removeAttribute("src");
  video.load(); // Ends the download.
}

export function openViewer(chosen) {
  unload();
  event = chosen;
  wantsClip = true;
  show();
  dialog.showModal();
}

/** Takes the news of any event. A later run's store may use a number again, so the time counts. */
export function updateViewer(latest) {
  if (latest.number !== event?.number || latest.utc !== event.utc) return;
  event = latest;
  show();
}

byId("show-clip").onclick = () => choose(true);
byId("show-snapshot").onclick = () => choose(false);
video.onerror = () => event && show();
dialog.querySelector(".close").onclick = () => dialog.close();
dialog.onclose = () => dialog.open || unload();
