// A live table. The page sets the pace: it asks for each move of an agent when it is ready.

import { addressOf } from "./address.js";
import { showBoard } from "./board.js";
import { consultCoach, dismissCoach } from "./coach.js";
import { offer } from "./controls.js";
import { pauseAfter } from "./pace.js";
import { api, byId, phone, showError } from "./page.js";
import { showNotices, showPanels, showScores } from "./panels.js";

export class Table {
  moment = null;
  #busy = false;
  #left = false;
  #timer = null;
  #agentMoves = 0; // in a row
  #movesAskedFor = 0; // by presses that came while another move was showing
  #skipping = false;

  constructor(id, animated, onClosed) {
    Object.assign(this, { id, onClosed });
    byId("review").onclick = () => {
      location.hash = addressOf({ table: id, hand: this.moment.finished_hands });
    };
    this.look(animated);
  }

  look(animated = false) {
    return this.#show(() => api(`tables/${this.id}?tall=${phone.matches}`), animated);
  }

  press(key) {
    const id = { "?": "coach-on", v: this.moment?.finished_hands && "review" }[key];
    if (id) byId(id).click();
    return Boolean(id);
  }

  leave() {
    this.#left = true;
    clearTimeout(this.#timer);
    offer([]);
    dismissCoach();
    byId("review").hidden = true;
  }

  get #paused() {
    return sessionStorage.paused === this.id;
  }

  #move(action = null) {
    const move = { turn: this.moment.turn, action, skip: this.#skipping };
    const request = () => api(`tables/${this.id}/moves?tall=${phone.matches}`, move);
    return this.#show(request, !this.#skipping && !this.#movesAskedFor);
  }

  async #show(request, animated) {
    if (this.#busy) return;
    clearTimeout(this.#timer);
    const tall = phone.matches;
    this.#setBusy(true);
    if (!this.moment?.watching && this.moment?.waits_for !== "agent") offer([]);
    try {
      const moment = await request();
      if (!this.#left) await showBoard(moment, animated);
      if (this.#left) return;
      this.moment = moment;
      this.#agentMoves = moment.waits_for === "agent" ? this.#agentMoves + 1 : 0;
      showError(null);
      showPanels(moment);
      showScores(moment.scores);
      showNotices(moment.notices, moment.game);
      byId("review").hidden = !moment.finished_hands;
      consultCoach(this.id, moment);
      this.#setBusy(false);
      if (tall === phone.matches) this.#carryOn();
      else this.look();
    } catch (error) {
      if (!this.#left) this.#recover(error);
    }
  }

  #setBusy(busy) {
    this.#busy = busy;
    byId("stage").ariaBusy = String(busy);
  }

  #recover(error) {
    this.#setBusy(false);
    if (error.status === 409) return this.look(); // another tab has moved
    if (error.status === 404) return this.onClosed(error);
    [this.#skipping, this.#movesAskedFor] = [false, 0];
    showError(error);
    offer([{ key: "t", label: "Try again", primary: true, run: () => this.look() }]);
  }

  #carryOn() {
    const { waits_for, watching, match_is_over } = this.moment;
    if (waits_for !== "agent") [this.#skipping, this.#movesAskedFor] = [false, 0];
    if (this.#busy) return; // in mid-move: it comes back here afterwards
    offer(this.#offers());
    clearTimeout(this.#timer);
    if (this.#skipping || this.#movesAskedFor) {
      this.#movesAskedFor = Math.max(this.#movesAskedFor - 1, 0);
      this.#move();
    } else if (!this.#paused && !match_is_over && (watching || waits_for === "agent")) {
      this.#timer = setTimeout(() => this.#move(), pauseAfter(this.moment));
    }
  }

  #offers() {
    const { waits_for, watching, match_is_over, plays_again, choices } = this.moment;
    const button = (key, label, change) => ({ key, label, run: () => (change(), this.#carryOn()) });
    const pause = button(" ", this.#paused ? "Resume" : "Pause", () => {
      sessionStorage.paused = this.#paused ? "" : this.id;
      offer(this.#offers());
    });
    if (waits_for === "deal") {
      const label = match_is_over ? "New match" : plays_again ? "Play it again" : "Next hand";
      const deal = { key: "n", label, primary: true, run: () => this.#move() };
      return watching && !match_is_over ? [pause, deal] : [deal];
    }
    if (waits_for === "person") {
      return choices.map((choice) => ({ ...choice, run: () => this.#move(choice.action) }));
    }
    const skip = button("s", "Skip ahead", () => (this.#skipping = true));
    if (watching) return [pause, button("n", "Next move", () => this.#movesAskedFor++), skip];
    return this.#agentMoves > 1 ? [skip] : []; // a single reply is not worth a button
  }
}
