// An event's snapshot, with its boxes and their ids.

import { drawShapes } from "./overlay.js";

function boxesOf(event) {
  return event.boxes.map(({ id, label, x, y, width, height }) => {
    const [left, right] = [x / event.width, (x + width) / event.width];
    const [top, bottom] = [y / event.height, (y + height) / event.height];
    const points = [[left, top], [right, top], [right, bottom], [left, bottom]];
    return { kind: "boxes", name: label ? `${id} ${label}` : `${id}`, points };
  });
}

export const ratioOf = ({ width, height }) => (width && height ? width / height : 16 / 9);

export function clearSnapshot(frame) {
  frame.classList.remove("loaded");
  frame.querySelector("img").removeAttribute("src");
}

/** `frame` holds an image and an overlay. */
export function showSnapshot(frame, event) {
  if (!event.snapshot) return clearSnapshot(frame);
  const image = frame.querySelector("img");
  // The boxes wait for their picture, since an earlier one stays in view while it loads.
  image.onload = () => {
    frame.style.setProperty("--ratio", ratioOf(event));
    drawShapes(frame.querySelector(".overlay"), boxesOf(event));
    frame.classList.add("loaded");
  };
  image.onerror = () => clearSnapshot(frame); // The next update tries again.
  if (image.getAttribute("src") !== event.snapshot) image.src = event.snapshot;
  else if (image.complete && image.naturalWidth) image.onload();
}
