// The coach's probabilities and value for the position on the board.

import { api, byId, element, signed } from "./page.js";

const LEAST_SHOWN = 0.005;
const toggle = byId("coach-on");
let current = null;

toggle.checked = localStorage.coach === "on";
toggle.onchange = () => {
  localStorage.coach = toggle.checked ? "on" : "off";
  consultCoach(current.id, current.state);
};

export async function consultCoach(id, state) {
  const asked = (current = { id, state });
  byId("coach-panel").hidden = state.is_over;
  byId("coach-panel").classList.toggle("on", toggle.checked);
  if (!toggle.checked) return write("Turn it on to see what an agent would play.");
  if (state.is_over || (state.waits_for === "agent" && !state.watching)) {
    return write("Waiting for your turn.");
  }
  write("Thinking…");
  try {
    const { coach, moves, value } = await api(`tables/${id}/advice`);
    if (asked !== current) return;
    const worth = value === null ? "" : ` expects ${signed(value, 1)} ${state.unit}, and`;
    const likely = moves.filter(({ probability }) => probability >= LEAST_SHOWN);
    write(`${coach}${worth} would play:`, likely);
  } catch (error) {
    if (asked === current) write(error.message);
  }
}

function write(note, moves = []) {
  byId("coach-note").textContent = note;
  const rows = moves.map(({ label, probability }) =>
    element(
      "li",
      {},
      element("span", {}, label),
      element("progress", { value: probability, ariaLabel: label }),
      element("b", {}, `${Math.round(100 * probability)}%`),
    ),
  );
  byId("coach-moves").replaceChildren(...rows);
}
