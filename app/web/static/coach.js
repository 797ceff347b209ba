// At a live table: the coach's opinion on your turn, or when you watch, the mover's own.

import { preamble, showOdds } from "./odds.js";
import { api, byId, sentence } from "./page.js";
import { showNotices } from "./panels.js";

const LEAST_SHOWN = 0.005;
const toggle = byId("coach-on");
let current = null;

toggle.checked = localStorage.coach === "on";
toggle.onchange = () => {
  localStorage.coach = toggle.checked ? "on" : "off";
  if (current) consultCoach(current.id, current.moment);
};

export const dismissCoach = () => (current = null);

export async function consultCoach(id, moment) {
  const asked = (current = { id, moment });
  byId("coach-title").textContent = moment.watching ? "The mover's odds" : "Coach";
  byId("coach-panel").hidden = moment.is_over;
  byId("coach-panel").classList.toggle("on", toggle.checked);
  if (!toggle.checked) return showOdds("Turn it on to see what an agent would play.");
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
}
