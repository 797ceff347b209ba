// The panel with an agent's probabilities, and perhaps what each move is worth.

import { byId, element, signed } from "./page.js";

export function preamble({ speaker, value }, unit) {
  return `${speaker}${value === null ? "" : ` expects ${signed(value, 1)} ${unit}, and`} would play:`;
}

/** A move has a label, and any of a probability, a reward with its error and cost, and `played`. */
export function showOdds(note, moves = []) {
  byId("coach-note").textContent = note;
  byId("coach-moves").replaceChildren(...moves.map(row));
}

function row({ label, probability, reward, error, cost, played }) {
  const cells = [element("span", {}, label)];
  if (probability !== undefined) {
    cells.push(element("progress", { value: probability, ariaLabel: label }));
    cells.push(element("b", {}, `${Math.round(100 * probability)}%`));
  }
  if (reward !== undefined) {
    const margin = element("small", {}, ` ±${error?.toFixed(1) ?? "∞"}`);
    cells.push(element("output", { className: cost ? "loss" : "" }, signed(reward, 1), margin));
  }
  return element("li", { className: played ? "played" : "" }, ...cells);
}
