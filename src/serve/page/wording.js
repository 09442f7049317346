// An event in words.

import { clock, number } from "./figures.js";

const LOCAL_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** Keeps a name that runs from right to left from reordering the words around it. */
const isolated = (name) => `\u2068${name}\u2069`;

const durationText = (seconds) => (seconds < 60 ? `${number(seconds, 1)} s` : clock(seconds));

function placeOf({ zone, line, to }) {
  if (line !== null) return `Crossed ${isolated(line)} to the ${to}`;
  return zone !== null ? `In ${isolated(zone)}` : "Whole picture";
}

export const whatOf = (event) => [placeOf(event), ...event.labels.map(isolated)].join(" · ");
export const timeOf = ({ utc }) => LOCAL_TIME.format(new Date(utc));

/** How long it took or, for a crossing, how many there have been. */
export function lengthOf({ state, duration, counts }) {
  if (counts) return `${number(counts.left)} left, ${number(counts.right)} right`;
  if (state === "open") return "Going on";
  const length = duration === null ? "" : durationText(duration);
  return [length, state === "interrupted" && "Interrupted"].filter(Boolean).join(" · ");
}
