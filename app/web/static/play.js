// The page of `pokerzoo serve`. The address names the table, so a reload comes back to it.

import { showRules } from "./games.js";
import { byId, onKey, phone } from "./page.js";
import { Setup } from "./setup.js";
import { Table } from "./table.js";

export async function start(offers) {
  let table = null;
  const setup = new Setup(offers, (id) => (location.hash = id));

  function sitDown(animated) {
    table?.leave();
    const id = encodeURIComponent(location.hash.slice(1));
    table = id ? new Table(id, (error) => setup.open(error.message)) : null;
    if (table) table.look(animated);
    else setup.open();
  }

  await setup.prepare();
  addEventListener("hashchange", () => sitDown(true));
  phone.addEventListener("change", () => table?.look());
  byId("new-table").hidden = false;
  byId("new-table").onclick = () => setup.open();
  byId("show-rules").onclick = () => showRules(table?.state?.game ?? setup.game.name);
  onKey((key) => key === "?" && table?.state && byId("coach-on").click());
  sitDown(false);
}
