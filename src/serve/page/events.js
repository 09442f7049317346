// The list of events. Rows are updated in place, so that focus and pictures stay.

import { byId, clone, fill, setText } from "./dom.js";
import { getJson, sleep } from "./server.js";
import { showSnapshot } from "./snapshot.js";
import { openViewer, updateViewer } from "./viewer.js";
import { lengthOf, timeOf, whatOf } from "./wording.js";

const INTERVAL_MS = 1500;
const PAGE_SIZE = 50;
const CATCH_UP_PAGES = 4;

const [section, scroller, list] = ["events", "scroller", "event-list"].map(byId);
const [filter, older, note] = ["filter", "older", "events-note"].map(byId);

const eventOf = new WeakMap();
const numberOf = (row) => eventOf.get(row).number;
const rows = () => [...list.children];
const edge = (element) => element.getBoundingClientRect();
const firstInView = () => rows().find((row) => edge(row).bottom > edge(scroller).top);

/** What is being listed. It is replaced with the filter or the run, which voids late answers. */
let listing = null;

function showRow(row, event) {
  eventOf.set(row, event);
  row.dataset.number = event.number;
  row.dataset.state = event.state;
  fill(row, {
    name: event.name,
    what: whatOf(event),
    time: timeOf(event),
    length: lengthOf(event),
    clip: event.clip ? "▶ Clip" : "",
  });
  row.title = `${event.name}\n${whatOf(event)}`;
  row.querySelector("time").dateTime = event.utc;
  showSnapshot(row.querySelector(".snapshot"), event);
  updateViewer(event);
}

/** Makes the rows with numbers from `lowest` to below `before` match `events`. */
function merge(events, lowest, before) {
  const anchor = scroller.scrollTop > 0 ? firstInView() : null;
  const anchorTop = anchor && edge(anchor).top;

  const listed = new Set(events.map(({ number }) => number));
  for (const row of rows()) {
    const number = numberOf(row);
    if (number >= lowest && number < before && !listed.has(number)) row.remove();
  }
  let next = list.firstElementChild;
  for (const event of events) {
    while (next && numberOf(next) > event.number) next = next.nextElementSibling;
    const isKnown = next && numberOf(next) === event.number;
    showRow(isKnown ? next : list.insertBefore(clone("event"), next), event);
  }

  const shift = anchor?.isConnected ? edge(anchor).top - anchorTop : 0;
  if (shift) scroller.scrollTop += shift;
}

/** Loads one page. Gives the lowest number that it covers, which is 0 if none is older. */
async function loadPage(asked, before = Infinity) {
  const query = [];
  if (asked.camera) query.push(`camera=${encodeURIComponent(asked.camera)}`);
  if (before < Infinity) query.push(`before=${before}`);
  const { events } = await getJson(query.length ? `events?${query.join("&")}` : "events");
  if (asked !== listing) return 0;
  const lowest = events.length < PAGE_SIZE ? 0 : events.at(-1).number;
  merge(events, lowest, before);
  asked.lowest = Math.min(asked.lowest, lowest);
  return lowest;
}

function dropLastRow() {
  list.lastElementChild.remove();
  listing.lowest = numberOf(list.lastElementChild);
}

async function loadNews(asked) {
  // More than a page may have come while the tab was hidden. The list must have no gap.
  const newest = asked.newest;
  let lowest = await loadPage(asked);
  for (let page = 0; lowest > newest && page < CATCH_UP_PAGES; ++page) {
    lowest = await loadPage(asked, lowest);
  }
  if (asked !== listing) return;
  while (lowest > newest && numberOf(list.lastElementChild) < lowest) dropLastRow();
  asked.newest = list.firstElementChild ? numberOf(list.firstElementChild) : 0;

  // A page that stays open must not grow without end.
  const isSpare = (row) => edge(row).top > edge(scroller).bottom + scroller.clientHeight;
  while (list.children.length > asked.room && isSpare(list.lastElementChild)) dropLastRow();

  // Older events change too: they end, or lose their clips.
  const inView = rows().filter((row) => edge(row).top < edge(scroller).bottom);
  if (inView.length && numberOf(inView.at(-1)) < lowest) {
    await loadPage(asked, Math.min(numberOf(firstInView()) + 1, lowest));
  }
}

async function loadOlder(asked) {
  asked.room = list.children.length + PAGE_SIZE;
  if (asked.lowest > 0) await loadPage(asked, asked.lowest);
}

/** Runs one load at a time, so that an early answer cannot undo a later one. */
function enqueue(load) {
  const asked = listing;
  asked.queue = asked.queue.then(async () => {
    if (asked !== listing) return;
    const loaded = await load(asked).then(() => true, () => false);
    if (asked !== listing) return;
    const empty = list.children.length ? "" : "No events yet.";
    setText(note, loaded ? empty : "The events cannot be loaded. Trying again…");
    older.hidden = !list.children.length || asked.lowest === 0;
  });
  return asked.queue;
}

function startListing() {
  const queue = Promise.resolve();
  listing = { camera: filter.value, newest: Infinity, lowest: Infinity, room: PAGE_SIZE, queue };
  list.replaceChildren();
  older.hidden = true;
  setText(note, "Loading…");
  enqueue(loadNews);
}

/** Offers the rig's cameras, and those that have gone but have events in the list. */
function showFilter(cameras) {
  const gone = [filter.value, ...rows().map((row) => eventOf.get(row).name)];
  const names = [...new Set([...cameras.map(({ name }) => name), ...gone.sort()])].filter(Boolean);
  const [all, ...options] = filter.options;
  if (JSON.stringify(names) === JSON.stringify(options.map(({ value }) => value))) return;
  const chosen = filter.value;
  filter.replaceChildren(all, ...names.map((name) => new Option(name, name)));
  filter.value = chosen;
}

export function showEvents(cameras) {
  section.hidden = false;
  showFilter(cameras);
  if (!listing) startListing();
}

export function hideEvents() {
  section.hidden = true;
  listing = null;
  list.replaceChildren();
}

export async function followEvents() {
  for (;;) {
    await sleep(INTERVAL_MS);
    if (listing && !document.hidden) await enqueue(loadNews);
  }
}

filter.onchange = startListing;
older.onclick = () => enqueue(loadOlder);
list.onclick = ({ target }) => {
  const row = target.closest("li");
  if (row) openViewer(eventOf.get(row));
};
