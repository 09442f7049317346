// Draws zones, masks, lines and boxes over a picture. Points are shares of its width and height.

const DOT_RADIUS = 4;

const drawn = new WeakMap();
const percent = (share) => `${share * 100}%`;
const middle = ([x1, y1], [x2, y2]) => [(x1 + x2) / 2, (y1 + y2) / 2];

function svg(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function outline({ kind, points }) {
  if (kind === "lines" && points.length === 2) {
    const [x1, y1, x2, y2] = points.flat().map(percent);
    return svg("line", { class: kind, x1, y1, x2, y2 });
  }
  // A polygon's points cannot be percentages.
  const unitSquare = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  unitSquare.append(svg("polygon", { class: kind, points: points.join(" ") }));
  return unitSquare;
}

function dots({ kind, points, dotted }) {
  const dot = ([x, y]) => ({ class: kind, cx: percent(x), cy: percent(y), r: DOT_RADIUS });
  return dotted ? points.map((point) => svg("circle", dot(point))) : [];
}

/** The name stands on the highest edge, where it hides little of what is inside. */
function label({ kind, name, points }) {
  const edges = points.map((point, i) => middle(point, points.at(i - 1)));
  const [x, y] = edges.reduce((highest, each) => (each[1] < highest[1] ? each : highest));
  // It is centred, but slides inwards near a side so that it stays in the picture.
  const slide = Math.min(x / 0.6, 0.5) + Math.max((x - 0.7) / 0.6, 0);
  const element = document.createElement("bdi");
  element.className = kind;
  element.textContent = name;
  element.style.left = percent(x);
  element.style.top = `max(0px, ${percent(y)} - 1.55em)`;
  element.style.translate = percent(-slide);
  return element;
}

/** Each shape has a `kind` and `points`, and may have a `name` and be `dotted`. */
export function drawShapes(overlay, shapes) {
  const key = JSON.stringify(shapes);
  if (drawn.get(overlay) === key) return;
  drawn.set(overlay, key);
  const drawing = svg("svg", { "aria-hidden": true });
  drawing.append(...shapes.map(outline), ...shapes.flatMap(dots));
  overlay.replaceChildren(drawing, ...shapes.filter(({ name }) => name).map(label));
}

export function shapesOf(camera) {
  const ofKind = (kind) => camera[kind].map(({ name, points }) => ({ kind, name, points }));
  return ["masks", "zones", "lines"].flatMap(ofKind);
}
