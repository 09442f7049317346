// Follows the run's status, and starts the other parts of the page.

import { cards, followPictures, removeCard, showStreams } from "./cards.js";
import { byId, clone, fill, setText } from "./dom.js";
import { followEvents } from "./events.js";
import { clock, number, Rate } from "./figures.js";
import { refreshRig } from "./rig.js";
import { get, sleep } from "./server.js";

const SCHEMA = 1;
const STATUS_INTERVAL_MS = 1000;

let run = null;

function showStages({ stages }) {
  const total = stages.reduce((sum, { seconds }) => sum + seconds, 0);
  const rows = stages.map(({ stage, device, frames, seconds }) => {
    const row = clone("stage");
    const cost = number((seconds * 1000) / frames, 2);
    fill(row, { stage, device, frames: number(frames), cost });
    row.querySelector("progress").value = seconds / (total || 1);
    return row;
  });
  byId("stages").replaceChildren(...rows);
}

function showNotice(text) {
  setText(byId("notice"), text);
  byId("notice").hidden = !text;
}

function showStatus(status) {
  if (status.schema !== SCHEMA) return location.reload();
  if (status.start_time !== run?.start) {
    cards.forEach(removeCard);
    run = { start: status.start_time, rate: new Rate() };
  }
  const count = (state) => status.streams.filter((stream) => stream.state === state).length;
  fill(byId("totals"), {
    running: `${count("running")} of ${status.streams.length}`,
    rate: number(run.rate.update(status.uptime, status.frames_out), 1),
    frames: number(status.frames_out),
    dropped: number(status.frames_dropped),
    ended: `${number(status.inputs_ended)} of ${number(status.inputs)}`,
    uptime: clock(status.uptime),
  });
  const lost = count("reconnecting");
  showNotice(lost ? `${lost} ${lost === 1 ? "stream is" : "streams are"} reconnecting.` : "");
  showStreams(status);
  showStages(status);
  refreshRig(status.start_time);
  byId("version").textContent = `Pulvinar ${status.version}`;
}

function showOffline() {
  showNotice("The run has ended, or cannot be reached. These are the last figures that it gave.");
  fill(byId("totals"), { running: "–", rate: "–" });
  for (const card of cards.values()) {
    card.setState("offline");
    fill(card.element, { rate: "–" });
  }
}

async function followStatus() {
  for (;;) {
    await get("status").then((response) => response.json()).then(showStatus, showOffline);
    await sleep(STATUS_INTERVAL_MS);
  }
}

followStatus();
followPictures();
followEvents();
