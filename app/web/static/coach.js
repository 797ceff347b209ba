// At a live table: the coach's opinion and ranges on your turn, or when you watch, the mover's own.

import { preamble, showOdds } from "./odds.js";
import { api, byId, sentence } from "./page.js";
import { showNotices } from "./panels.js";
import { hideRanges, showRanges } from "./ranges.js";

const LEAST_SHOWN = 0.005;
const toggle = byId("coach-on");
let current = null;

toggle.checked = localStorage.coach === "on";
toggle.onchange = () => {
  localStorage.coach = toggle.checked ? "on" : "off";
  if (current) consultCoach(current.id, current.moment);
};

export function dismissCoach() {
  current = null;
  hideRanges();
}

export async function consultCoach(id, moment) {
  const asked = (current = { id, moment });
  byId("coach-title").textContent = moment.watching ? "The mover's odds" : "Coach";
  byId("coach-panel").hidden = moment.is_over;
  byId("coach-panel").classList.toggle("on", toggle.checked);
  if (toggle.checked && !moment.is_over) showRanges(null);
  else hideRanges();
  if (!toggle.checked) return showOdds("Turn it on for an agent's advice, and what the others may hold.");
  if (moment.is_over || (moment.waits_for === "agent" && !moment.watching)) {
    return showOdds("Waiting for your turn.");
  }
  showOdds("Thinking…");
  try {
    const advice = await api(`tables/${id}/advice`);
    if (asked !== current || advice.turn !== moment.turn) return;
    const likely = advice.moves.filter(({ probability }) => probability >= LEAST_SHOWN);
    showOdds(preamble(advice, moment.unit), likely);
    showNotices(advice.notices, moment.game);
  } catch (error) {
    if (asked === current) showOdds(sentence(error.message));
  }
  if (asked !== current) return;
  const ranges = await api(`tables/${id}/ranges`).catch((error) => ({ error: sentence(error.message) }));
  if (asked === current) showRanges(ranges);
}
