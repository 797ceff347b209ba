// Playing on from a position of a finished hand, or saving it as a start.

import { moveRoute, origins } from "./address.js";
import { api, byId, element } from "./page.js";

const dialog = byId("branch");
const note = byId("branch-note");

dialog.onchange = () => note.replaceChildren(); // it was about the earlier choice

/** `seat` is offered first. */
export function offerBranch(place, names, seat) {
  const seats = names.map((name, each) => new Option(`take seat ${each} (${name})`, each));
  byId("branch-title").textContent = `Play on from move ${place.move.toLocaleString("en")}`;
  byId("branch-seat").replaceChildren(...seats, new Option("watch the agents", ""));
  byId("branch-seat").value = seat;
  byId("branch-play").onclick = (event) => attempt(event, () => playOn(place));
  byId("branch-save").onclick = (event) => attempt(event, () => save(place));
  note.replaceChildren();
  dialog.showModal();
}

function wish() {
  const seat = byId("branch-seat").value;
  return { seat: seat ? Number(seat) : null, public: byId("branch-cards").value === "anew" };
}

async function attempt({ target: button }, work) {
  button.disabled = true;
  await work().catch((error) => (note.textContent = error.message));
  button.disabled = false;
}

async function playOn(place) {
  const { id } = await api(moveRoute(place, "table"), wish());
  origins.set(id);
  location.hash = id;
}

async function save(place) {
  const query = Object.fromEntries(Object.entries(wish()).filter(([, value]) => value !== null));
  const { start, file, command, notices } = await api(moveRoute(place, "start", query));
  const href = URL.createObjectURL(new Blob([JSON.stringify(start)], { type: "application/json" }));
  element("a", { href, download: file }).click();
  note.replaceChildren(...notices.map((notice) => `${notice}. `), "Use it with ", element("code", {}, command));
}
