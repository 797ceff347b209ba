// Shows what the address names: a live table, a finished hand, or the form that opens a table.

import { addressOf, origins, readAddress } from "./address.js";
import { showRules } from "./games.js";
import { api, byId, onKey, phone, scrollToBoard, showError } from "./page.js";
import { showNotices } from "./panels.js";
import { Replay } from "./replay.js";
import { Setup } from "./setup.js";
import { Table } from "./table.js";

let site = null;
let setup = null; // only `pokerzoo serve` has the form
let screen = null;
let lastSeen = ""; // where cancelling the form leads back to

function route(animated = false) {
  const place = readAddress();
  const kind = place.table && !place.hand ? "table" : place.table || !setup ? "replay" : "form";
  screen?.leave();
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  showError(null);
  showNotices([]);
  document.body.dataset.screen = kind;
  byId("to-table").hidden = !(place.table && place.hand);
  byId("to-replay").hidden = kind !== "table" || Boolean(setup && !origins.get(place.table));
  byId("house-reset").hidden = !setup || kind !== "table";
  scrollToBoard();
  byId("new-table").hidden = !setup || kind === "replay";
  if (kind === "form") return showForm();
  lastSeen = location.hash;
  if (kind === "table") screen = new Table(place.table, animated, closed);
  else screen = new Replay({ ...place, hand: place.hand || site.hand }, closed);
}

function showForm() {
  screen = null;
  document.querySelector("main").hidden = true;
  byId("heading").textContent = "";
  setup.open({ canCancel: Boolean(lastSeen) });
}

function closed(error) {
  lastSeen = "";
  history.replaceState(null, "", location.pathname);
  route();
  if (setup) setup.complain(error.message);
  else showNotices([error.message]);
}

try {
  site = await api("start");
  if (site.mode === "play") setup = await new Setup(site, (id) => (location.hash = id)).prepare();
  addEventListener("hashchange", () => route(true));
  phone.addEventListener("change", () => screen?.look());
  onKey((key, event) => screen?.press(key, event));
  byId("setup").onclose = ({ target }) => {
    if (!target.open && !location.hash && lastSeen) location.hash = lastSeen;
  };
  byId("new-table").onclick = () => setup.open({ canCancel: Boolean(screen) });
  byId("to-table").onclick = () => (location.hash = addressOf({ table: readAddress().table }));
  byId("to-replay").onclick = () => (location.hash = origins.get(readAddress().table) ?? "");
  byId("house-reset").onclick = () => setup.openWithStandardRules(screen.moment);
  byId("show-rules").onclick = () => {
    const rules = screen?.moment ?? setup?.rules();
    if (rules) showRules(rules).catch(showError);
  };
  route();
} catch (error) {
  showError(error, () => location.reload());
}
