// Playing on from a position of a finished hand, or saving it as a start.

import { moveRoute } from "./address.js";
import { api, byId, element } from "./page.js";

const dialog = byId("branch");
const note = byId("branch-note");

export function offerBranch(place, { names, movers }) {
  const seats = names.map((name, seat) => new Option(`take seat ${seat} (${name})`, seat));
  byId("branch-seat").replaceChildren(...seats, new Option("watch the agents", ""));
  byId("branch-seat").value = movers[place.step];
  byId("branch-play").onclick = (event) => attempt(event, () => playOn(place));
  byId("branch-save").onclick = (event) => attempt(event, () => save(place));
  note.replaceChildren();
  dialog.showModal();
}

const onlyPublic = () => byId("branch-cards").value === "public";

async function attempt({ target: button }, work) {
  button.disabled = true;
  await work().catch((error) => (note.textContent = error.message));
  button.disabled = false;
}

async function playOn(place) {
  const seat = byId("branch-seat").value ? Number(byId("branch-seat").value) : null;
  location.hash = (await api(moveRoute(place, "table"), { seat, public: onlyPublic() })).id;
}

async function save(place) {
  const { game, start, options } = await api(moveRoute(place, "start", { public: onlyPublic() }));
  const download = `hand_${place.hand}_move_${place.step}.json`;
  const href = URL.createObjectURL(new Blob([JSON.stringify(start)], { type: "application/json" }));
  element("a", { href, download }).click();
  const flags = Object.entries({ start: download, ...options }).map((pair) => `--option ${pair.join("=")}`);
  note.replaceChildren("Use it with ", element("code", {}, `pokerzoo play ${game} ${flags.join(" ")}`));
}
