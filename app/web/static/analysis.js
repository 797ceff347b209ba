// In a finished hand: the mover's own odds, and on request what a planner makes of each move.

import { moveRoute } from "./address.js";
import { preamble, showOdds } from "./odds.js";
import { api, byId, element, signed } from "./page.js";
import { showNotices } from "./panels.js";

const weighing = byId("weigh");

export class Analysis {
  #answers = new Map(); // by route, for one hand
  #asking = false;
  #at = null;

  constructor(onJump) {
    this.onJump = onJump;
    weighing.onchange = () => this.#update();
  }

  show(place, outline, moment) {
    if (outline !== this.#at?.outline) this.#answers.clear();
    this.#at = { place, outline, moment };
    this.#update();
  }

  leave() {
    this.#at = null;
  }

  #route(what, step) {
    return moveRoute({ ...this.#at.place, step }, what);
  }

  #answer(what, step) {
    return this.#answers.get(this.#route(what, step));
  }

  /** Draws what is known, and asks one question at a time: those about this move first. */
  async #update() {
    if (!this.#at) return;
    const { place, outline, moment } = this.#at;
    this.#showMove();
    this.#showCosts();
    const steps = weighing.checked ? outline.decisions : [];
    const wanted = [
      ...(moment.is_over ? [] : [this.#route("advice", place.step)]),
      ...[...steps.filter((step) => step === place.step), ...steps].map((step) => this.#route("worth", step)),
    ];
    const route = wanted.find((each) => !this.#answers.has(each));
    if (!route || this.#asking) return;
    this.#asking = true;
    this.#answers.set(route, await api(route).catch((error) => ({ error: error.message })));
    this.#asking = false;
    this.#update();
  }

  #showMove() {
    const { place, moment } = this.#at;
    const advice = this.#answer("advice", place.step);
    const worth = weighing.checked ? this.#answer("worth", place.step) : null;
    const moves = new Map();
    for (const answer of [advice, worth]) {
      for (const move of answer?.moves ?? []) {
        const played = move.action === answer.played;
        moves.set(move.action, { ...moves.get(move.action), ...move, played });
      }
    }
    byId("coach-title").textContent = "The next move";
    byId("coach-panel").hidden = moment.is_over;
    byId("coach-panel").classList.add("on");
    const note = advice?.error ?? (advice && preamble(advice, moment.unit));
    showOdds(note ?? "Thinking…", [...moves.values()]);
    const notices = [...this.#answers.values()].flatMap((answer) => answer.notices ?? []);
    if (notices.length) showNotices(notices, moment.game);
  }

  #showCosts() {
    const { outline, moment } = this.#at;
    const answers = (weighing.checked ? outline.decisions : []).map((step) => ({ step, ...this.#answer("worth", step) }));
    const costly = answers
      .map(({ step, moves, played }) => ({ step, ...moves?.find(({ action }) => action === played) }))
      .filter(({ cost }) => cost)
      .sort((one, other) => other.cost - one.cost);
    const done = answers.filter(({ moves }) => moves).length;
    let note = costly.length ? `What they cost, in ${moment.unit}:` : "No move was clearly worse than the best.";
    if (done < answers.length) note = `Weighed ${done} of ${answers.length} moves…`;
    if (!weighing.checked) note = "Turn it on for each move's expected reward.";
    byId("costs-note").textContent = answers.find(({ error }) => error)?.error ?? note;

    const price = (cost) => element("b", { className: "cost loss" }, signed(-cost, cost < 1 ? 2 : 1));
    const rows = costly.map(({ step, label, cost }) => {
      const text = element("span", {}, `${step + 1}. ${outline.names[outline.movers[step]]}: ${label}`);
      return element("li", {}, element("button", { onclick: () => this.onJump(step) }, text, price(cost)));
    });
    const textOf = (items) => String([...items].map((item) => item.textContent));
    // Replacing a button would lose a click on it.
    if (textOf(rows) !== textOf(byId("costs").children)) byId("costs").replaceChildren(...rows);
    for (const mark of byId("log").querySelectorAll(".cost")) mark.remove();
    for (const { step, cost } of costly) byId("log").querySelector(`[data-step="${step + 1}"]`)?.append(price(cost));
  }
}
