// A live table. The page sets the pace: it asks for each move of an agent when it is ready.

import { showBoard } from "./board.js";
import { consultCoach } from "./coach.js";
import { offer } from "./controls.js";
import { api, byId, calm, phone, showError } from "./page.js";
import { showPanels, showScores } from "./panels.js";

const AGENT_PAUSE_MS = 550;
const CALM_PAUSE_MS = 900; // without animations, moves need longer to be read
const SHOWDOWN_PAUSE_MS = 4500;

export class Table {
  state = null;
  #paused = false;
  #busy = false;
  #left = false;
  #timer = null;

  constructor(id, onClosed) {
    this.id = id;
    this.onClosed = onClosed;
  }

  look(animated = false) {
    return this.#show(() => api(`tables/${this.id}?tall=${phone.matches}`), animated);
  }

  leave() {
    this.#left = true;
    clearTimeout(this.#timer);
  }

  #move(action = null) {
    const move = { turn: this.state.turn, action };
    return this.#show(() => api(`tables/${this.id}/moves?tall=${phone.matches}`, move), true);
  }

  async #show(request, animated) {
    if (this.#busy) return;
    clearTimeout(this.#timer);
    const tall = phone.matches;
    this.#setBusy(true);
    if (!this.state?.watching) offer([]);
    try {
      const state = await request();
      if (!this.#left) await showBoard(state, animated);
      if (this.#left) return;
      this.state = state;
      showError(null);
      showPanels(state);
      if (state.match_is_over) byId("status").append(". The match is over.");
      showScores(state.scores);
      consultCoach(this.id, state);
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
    showError(error);
    offer([{ key: "t", label: "Try again", primary: true, run: () => this.look() }]);
  }

  #carryOn() {
    const { waits_for, watching, match_is_over } = this.state;
    offer(this.#offers());
    if (this.#busy) return; // pausing in mid-move: it comes back here afterwards
    clearTimeout(this.#timer);
    if (this.#paused || match_is_over || !(watching || waits_for === "agent")) return;
    const pause = calm.matches ? CALM_PAUSE_MS : AGENT_PAUSE_MS;
    this.#timer = setTimeout(() => this.#move(), waits_for === "deal" ? SHOWDOWN_PAUSE_MS : pause);
  }

  #offers() {
    const { waits_for, watching, match_is_over, choices } = this.state;
    const goOn = { key: "n", primary: true, run: () => this.#move() };
    if (match_is_over) return [{ ...goOn, label: "New match" }];
    const next = { ...goOn, label: waits_for === "deal" ? "Next hand" : "Next move" };
    if (watching) {
      const togglePause = () => {
        this.#paused = !this.#paused;
        this.#carryOn();
      };
      const pause = { key: " ", label: this.#paused ? "Resume" : "Pause", run: togglePause };
      return [pause, { ...next, primary: false }];
    }
    if (waits_for === "deal") return [next];
    return choices.map((choice) => ({ ...choice, run: () => this.#move(choice.action) }));
  }
}
