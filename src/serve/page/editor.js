// The dialog in which a zone, a mask or a line is drawn on a camera's picture.

import { configLines, faultOf, mostPoints } from "./config.js";
import { byId, fill, setText } from "./dom.js";
import { drawShapes, shapesOf } from "./overlay.js";

const SNAP_PIXELS = 6;
const STEPS = 1000; // Of a point's coordinates, across the picture.

const HELP = {
  zones: "A thing is in a zone when the middle of its lower edge is, so draw on the ground.",
  masks: "Nothing is reported inside a mask.",
  lines: "Draw on the ground. Left and right are as seen when looking along the arrow.",
};

const dialog = byId("editor");
const canvas = dialog.querySelector("canvas");
const [kindField, nameField, copy] = ["kind", "shape-name", "copy"].map(byId);

let camera = null;
let card = null;
let clicked = [];

/** A line takes the first two points. The others are kept for a change of kind. */
const points = () => clicked.slice(0, mostPoints(kindField.value));

function show() {
  const shape = { kind: kindField.value, name: nameField.value.trim(), points: points() };
  const fault = faultOf(shape);
  const isTaken = camera[shape.kind].some(({ name }) => name === shape.name);
  const isFull = shape.kind !== "lines" && clicked.length === mostPoints(shape.kind);
  const help = [
    HELP[shape.kind],
    isFull ? `It can have no more than ${clicked.length} corners.` : "",
    isTaken ? "This name is in use, so replace its line in the file." : "",
  ];
  fill(dialog, { name: camera.name, help: help.join(" ").trim() });
  drawShapes(byId("saved"), shapesOf(camera));
  drawShapes(byId("draft"), clicked.length ? [{ ...shape, dotted: true }] : []);

  const lines = fault ? "" : configLines(camera.name, shape);
  if (lines !== byId("config").textContent) setText(copy, "Copy");
  setText(byId("config"), lines);
  setText(byId("fault"), fault);
  byId("config").hidden = copy.disabled = Boolean(fault);
  byId("fault").hidden = !fault;
  byId("undo").disabled = byId("clear").disabled = !clicked.length;
}

function setPoints(latest) {
  clicked = latest;
  show();
}

/** A click near or past the picture's edge is on it, since zones often must reach it. */
function share(offset, length) {
  if (offset < SNAP_PIXELS) return 0;
  if (offset > length - SNAP_PIXELS) return 1;
  return Math.round((offset / length) * STEPS) / STEPS;
}

function addPoint({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const point = [share(clientX - left, width), share(clientY - top, height)];
  // A double click, or one that closes the outline, adds no corner.
  const isNear = ([x, y]) => {
    return Math.hypot((x - point[0]) * width, (y - point[1]) * height) < SNAP_PIXELS;
  };
  if (points().length === mostPoints(kindField.value) || clicked.some(isNear)) return;
  setPoints([...clicked, point]);
}

const undo = () => setPoints(points().slice(0, -1));

async function copyLines() {
  getSelection().selectAllChildren(byId("config"));
  try {
    await navigator.clipboard.writeText(byId("config").textContent);
    setText(copy, "Copied");
  } catch {
    // There is no clipboard object on plain HTTP from another host.
    setText(copy, document.execCommand("copy") ? "Copied" : "Selected");
  }
}

function mirrorPicture() {
  const { width, height } = card.canvas;
  if (!width) return;
  Object.assign(canvas, { width, height });
  canvas.getContext("2d").drawImage(card.canvas, 0, 0);
  dialog.style.setProperty("--ratio", width / height);
}

function setCard(latest) {
  if (latest === card) return;
  if (card) card.mirrored = false;
  card?.element.removeEventListener("picture", mirrorPicture);
  card = latest;
  if (!card) return;
  card.mirrored = true;
  card.element.addEventListener("picture", mirrorPicture);
  mirrorPicture();
}

export function openEditor(chosen, itsCard) {
  camera = chosen;
  setCard(itsCard);
  nameField.value = "";
  setPoints([]);
  dialog.showModal();
}

/** Takes the news of any camera. A drawing outlasts its camera's restart. */
export function updateEditor(latest, itsCard) {
  if (!dialog.open || latest.name !== camera.name) return;
  camera = latest;
  setCard(itsCard);
  show();
}

dialog.querySelector(".stage").onclick = addPoint;
kindField.onchange = nameField.oninput = show;
byId("undo").onclick = undo;
byId("clear").onclick = () => setPoints([]);
copy.onclick = copyLines;
dialog.querySelector(".close").onclick = () => dialog.close();
dialog.onclose = () => dialog.open || setCard(null);
addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (dialog.open && target !== nameField && key === "z" && (ctrlKey || metaKey)) undo();
});
