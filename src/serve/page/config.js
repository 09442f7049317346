// A shape as lines of a config file. The rules are those of src/options/shapes.cpp.

const LONGEST_NAME = 100;

export const mostPoints = (kind) => (kind === "lines" ? 2 : 64);

/** JSON's escapes are valid in TOML, which wants DEL escaped too. */
function tomlKey(name) {
  if (/^[A-Za-z0-9_-]+$/.test(name)) return name;
  return JSON.stringify(name).replaceAll("\x7f", "\\u007f");
}

const tomlFloat = (value) => (Number.isInteger(value) ? value.toFixed(1) : `${value}`);

export function configLines(camera, { kind, name, points }) {
  const pairs = points.map((point) => `[${point.map(tomlFloat).join(", ")}]`);
  return `[cameras.${tomlKey(camera)}]\n${kind}.${tomlKey(name)} = [${pairs.join(", ")}]\n`;
}

function isFlat([[x1, y1], [x2, y2], ...others]) {
  const offset = ([x, y]) => (x2 - x1) * (y - y1) - (y2 - y1) * (x - x1);
  return others.every((point) => Math.abs(offset(point)) <= 2e-6 * Math.hypot(x2 - x1, y2 - y1));
}

/** Why the program would refuse a shape, or "". Neighbouring points must differ. */
export function faultOf({ kind, name, points }) {
  if (kind === "lines") {
    if (points.length < 2) return "Click the line's two ends.";
  } else {
    if (points.length < 3) return "Click at least three corners.";
    if (isFlat(points)) return "The corners lie on one line. Add one beside it.";
  }
  if (!name) return "Give it a name.";
  if (/[=;]/.test(name)) return "A name cannot hold = or ;.";
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return "A name cannot hold control characters.";
  const bytes = new TextEncoder().encode(name).length;
  return bytes > LONGEST_NAME ? `A name has at most ${LONGEST_NAME} bytes. This has ${bytes}.` : "";
}
