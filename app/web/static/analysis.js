// In a finished hand: the mover's own odds, a seat's ranges, and on request each move's value and the mistakes.

import { handRoute, moveRoute } from "./address.js";
import { preamble, showOdds } from "./odds.js";
import { api, byId, element, sentence, signed } from "./page.js";
import { showNotices } from "./panels.js";
import { hideRanges, showRanges } from "./ranges.js";

const toggle = byId("find-mistakes");
const rivalsNote = (name) =>
  `This is ${name === "You" ? "your" : `${name}'s`} move. The seat's odds would give its cards away, so follow it, or everything, to see them.`;

export class Analysis {
  #answers = new Map(); // by route, for one hand
  #asking = false;
  #at = null;

  constructor(onJump, onFailure) {
    Object.assign(this, { onJump, onFailure });
    toggle.onchange = () => this.#at && this.show(this.#at);
  }

  /** A question that failed is asked again. */
  show(at) {
    if (at.outline !== this.#at?.outline) this.#answers.clear();
    for (const [route, { error }] of this.#answers) if (error) this.#answers.delete(route);
    this.#at = at;
    this.#update();
  }

  leave() {
    this.#at = null;
    hideRanges();
    byId("mistakes").replaceChildren(); // their buttons lead into the hand that is left
    byId("mistakes-note").textContent = "";
  }

  /** Draws what is known, and asks one question at a time: those about this move first. */
  async #update() {
    if (!this.#at) return;
    const { place, outline, moment } = this.#at;
    const isKnown = !moment.is_over && [null, moment.mover].includes(outline.seat);
    const routes = [
      isKnown && moveRoute(place, "advice"),
      !moment.is_over && moveRoute(place, "ranges"),
      toggle.checked && isKnown && moveRoute(place, "worth"),
      toggle.checked && handRoute(place, "mistakes"),
    ];
    const [advice, ranges, values, review] = routes.map((route) => this.#answers.get(route));
    this.#showMove(isKnown ? advice : { note: rivalsNote(outline.names[moment.mover]) }, values);
    if (moment.is_over) hideRanges();
    else showRanges(ranges);
    this.#showMistakes(review);
    showNotices([advice, values, review].flatMap((answer) => answer?.notices ?? []), moment.game);

    const isOpen = (answer) => !answer || answer.valued < answer.total;
    const route = routes.find((each) => each && isOpen(this.#answers.get(each)));
    if (!route || this.#asking) return;
    this.#asking = true;
    const answer = await api(route).catch((error) => {
      if (error.status !== 400) this.onFailure(error);
      return { error: sentence(error.message) };
    });
    this.#answers.set(route, answer);
    this.#asking = false;
    this.#update();
  }

  #showMove(advice, values) {
    const { place, moment } = this.#at;
    const moves = new Map();
    for (const answer of [advice, values]) {
      for (const move of answer?.moves ?? []) {
        const played = move.action === answer.played;
        moves.set(move.action, { ...moves.get(move.action), ...move, played });
      }
    }
    byId("coach-title").textContent = `Move ${place.move.toLocaleString("en")}`;
    byId("coach-panel").hidden = moment.is_over;
    byId("coach-panel").classList.add("on");
    const note = advice?.note ?? advice?.error ?? (advice && preamble(advice, moment.unit));
    showOdds(note ?? "Thinking…", [...moves.values()], values?.decimals);
  }

  #showMistakes(review) {
    const { error, valued, total, mistakes = [] } = review ?? {};
    let note = mistakes.length ? `What they cost, in ${this.#at.moment.unit}:` : "No move was clearly worse than the best.";
    if (valued < total) note = `Valued ${valued} of ${total} decisions…`;
    if (!review) note = toggle.checked ? "Thinking…" : "Turn it on for each move's expected reward.";
    byId("mistakes-note").textContent = error ?? note;

    const cost = ({ loss, decimals }) => element("b", { className: "cost loss" }, signed(-loss, decimals));
    const rows = mistakes.map((mistake) => {
      const { move, mover, played, best, gap, loss, decimals } = mistake;
      const notes = [`Best: ${best}`];
      const [behind, open] = [gap, gap - loss].map((amount) => amount.toFixed(decimals));
      if (gap > loss) notes.push(`It trails by ${behind}, but the seat's next decision could still win back ${open}.`);
      const text = element("span", {}, `${move}. ${mover}: ${played}`, ...notes.map((note) => element("small", {}, note)));
      return element("li", {}, element("button", { onclick: () => this.onJump(move) }, text, cost(mistake)));
    });
    const textOf = (items) => String([...items].map((item) => item.textContent));
    // Replacing a button would lose a click on it.
    if (textOf(rows) !== textOf(byId("mistakes").children)) byId("mistakes").replaceChildren(...rows);
    for (const mark of byId("log").querySelectorAll(".cost")) mark.remove();
    for (const mistake of mistakes) byId("log").querySelector(`[data-move="${mistake.move}"]`)?.append(cost(mistake));
  }
}
