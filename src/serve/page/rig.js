// What `pulvinar watch` adds to the page: shapes on the cards, the drawing tool and the events.

import { cards } from "./cards.js";
import { byId } from "./dom.js";
import { openEditor, updateEditor } from "./editor.js";
import { hideEvents, showEvents } from "./events.js";
import { drawShapes, shapesOf } from "./overlay.js";
import { getJson } from "./server.js";

let run = null;

function showCamera(card, camera) {
  drawShapes(card.element.querySelector(".overlay"), camera ? shapesOf(camera) : []);
  const button = card.element.querySelector(".draw");
  button.hidden = !camera;
  button.disabled = !card.canvas.width; // Without a picture, its proportions are not known.
  button.onclick = () => openEditor(camera, card);
  if (camera) updateEditor(camera, card);
}

function showRig({ store, cameras }) {
  const byStream = new Map(cameras.map((camera) => [camera.stream, camera]));
  for (const card of cards.values()) showCamera(card, byStream.get(card.stream));
  byId("no-store").hidden = store;
  if (store) showEvents(cameras);
  else hideEvents();
}

/** Asks for the cameras, unless the run that began at `start` has said that it is no rig. */
export async function refreshRig(start) {
  if (start !== run?.start) {
    run = { start, mayBeRig: true, asking: false };
    byId("no-store").hidden = true;
    hideEvents();
  }
  const asked = run;
  if (!asked.mayBeRig || asked.asking) return;
  asked.asking = true;
  const rig = await getJson("cameras").catch(() => undefined); // The next status tries again.
  asked.asking = false;
  if (rig === null) asked.mayBeRig = false;
  if (rig && asked === run) showRig(rig);
}
