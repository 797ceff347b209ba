// Steps through finished hands, of a file or of a table. The address names the hand and the move.

import { addressOf, handRoute, moveRoute } from "./address.js";
import { Analysis } from "./analysis.js";
import { showBoard } from "./board.js";
import { offerBranch } from "./branch.js";
import { listHands } from "./hands.js";
import { pauseAfter } from "./pace.js";
import { api, byId, phone, range, scrollToBoard, showError } from "./page.js";
import { showPanels } from "./panels.js";

const END = Infinity;
const BUTTONS = {
  ArrowLeft: "back", ArrowRight: "forward", " ": "autoplay", "?": "find-mistakes", l: "all-hands",
  p: "previous-hand", n: "next-hand", Enter: "next-hand",
};

export class Replay {
  moment = null;
  #outline = null;
  #presses = Promise.resolve();
  #analysis = new Analysis((move) => this.#jumpTo(move), (error) => this.#fail(error));
  #playing = false;
  #timer = null;
  #left = false;

  constructor(place, onClosed) {
    Object.assign(this, { place, onClosed });
    const toHand = (change) => this.#go(({ hand }) => this.#has(hand + change) && { hand: hand + change, move: 1 });
    byId("back").onclick = () => this.#go((at) => this.#before(at));
    byId("forward").onclick = () => this.#go((at) => this.#after(at), true);
    byId("previous-hand").onclick = () => toHand(-1);
    byId("next-hand").onclick = () => toHand(1);
    byId("autoplay").onclick = () => this.#setPlaying(!this.#playing);
    byId("step").oninput = ({ target: { valueAsNumber: move } }) => this.#go(() => ({ move }));
    byId("view").onchange = ({ target: { value: view } }) => this.#go(() => ({ view }));
    byId("hand").onkeydown = ({ key, target }) => {
      if (key === "Enter") target.blur();
    };
    byId("hand").onchange = ({ target }) => {
      const hand = Math.round(Math.min(target.valueAsNumber, target.max));
      target.blur(); // which gives the keys back
      this.#go(() => (Number.isNaN(hand) ? {} : { hand, move: 1 }));
    };
    byId("log").onclick = ({ target }) => {
      const move = Number(target.closest("[data-move]")?.dataset.move);
      if (move && !this.#left) this.#jumpTo(move);
    };
    byId("all-hands").onclick = () => (this.#setPlaying(false), listHands(this.place, this.#outline));
    byId("play-on").onclick = () => {
      this.#setPlaying(false);
      offerBranch(this.place, this.#outline.names, this.#outline.seat ?? this.moment.mover);
    };
    this.#setPlaying(false);
    this.look();
  }

  look() {
    this.#go(() => ({}));
  }

  press(key, event) {
    const move = { Home: 1, End: END }[key];
    if (move) this.#go(() => ({ move }));
    else if (!BUTTONS[key] || (event.repeat && !key.startsWith("Arrow"))) return false;
    else byId(BUTTONS[key]).click();
    return true;
  }

  leave() {
    this.#left = true;
    clearTimeout(this.#timer);
    this.#analysis.leave();
  }

  #jumpTo(move) {
    scrollToBoard();
    this.#go(() => ({ move }));
  }

  #has(hand) {
    return hand >= 1 && hand <= this.#outline.last_hand;
  }

  #before({ hand, move, step }) {
    return step ? { move: move - 1 } : this.#has(hand - 1) && { hand: hand - 1, move: END };
  }

  #after({ hand, move, step }) {
    if (step < this.#outline.last_step) return { move: move + 1 };
    return this.#has(hand + 1) ? { hand: hand + 1, move: 1 } : this.#setPlaying(false);
  }

  /** Presses wait their turn, so each one counts; only the picture may be passed over. */
  #go(changeFrom, animated = false) {
    const move = async () => {
      const change = this.#outline ? changeFrom(this.place) : {}; // until a hand loads, a press tries again
      if (!change) return;
      clearTimeout(this.#timer);
      const wanted = { ...this.place, ...change };
      const outline = await this.#outlineOf(wanted);
      if (this.#left) return;
      const step = Math.min(Math.max(wanted.move - outline.first_move, 0), outline.last_step);
      if (outline !== this.#outline) showViews(outline);
      this.#outline = outline;
      this.place = { ...wanted, hand: outline.hand, view: outline.view, step, move: outline.first_move + step };
      this.#showPlace();
      this.#draw(animated).catch((error) => this.#fail(error));
    };
    this.#presses = this.#presses.then(move).catch((error) => this.#fail(error));
  }

  #outlineOf(place) {
    const { hand, view } = place;
    if (hand === this.#outline?.hand && view === this.#outline.view) return this.#outline;
    return api(handRoute(place));
  }

  #showPlace() {
    const { hand, move, step, view } = this.place;
    const { last_hand, first_move, last_step, default_view } = this.#outline;
    const [next, last] = [move, first_move + last_step - 1].map((number) => number.toLocaleString("en"));
    history.replaceState(null, "", addressOf({ ...this.place, view: view !== default_view && view }));
    byId("hand").max = last_hand;
    if (document.activeElement !== byId("hand")) byId("hand").value = hand;
    Object.assign(byId("step"), { min: first_move, max: first_move + last_step, value: move });
    byId("detail").textContent = `${step < last_step ? `Before move ${next}` : `After move ${last}`} of ${last}`;
    byId("play-on").disabled = step === last_step;
  }

  async #draw(animated) {
    const place = this.place;
    const isStale = () => place !== this.place || this.#left;
    const moment = await api(moveRoute(place, "", { tall: phone.matches, animated }));
    if (isStale()) return;
    this.moment = moment;
    showError(null);
    showPanels(moment);
    this.#analysis.show({ place, outline: this.#outline, moment });
    await showBoard(moment, animated);
    if (this.#playing && !isStale()) this.#timer = setTimeout(() => byId("forward").click(), pauseAfter(moment));
  }

  #setPlaying(wanted) {
    this.#playing = wanted;
    clearTimeout(this.#timer);
    byId("autoplay").textContent = wanted ? "Pause" : "Play";
    if (wanted) byId("forward").click();
  }

  #fail(error) {
    if (this.#left) return;
    this.#setPlaying(false);
    if (error.status === 404 && this.place.table) this.onClosed(error);
    else showError(error, () => this.look());
  }
}

function showViews({ agents, most_seats, view, whose_view }) {
  const options = [
    new Option("everything", "all"),
    ...agents.map(([name, label]) => new Option(label, `agent:${name}`)),
    ...range(most_seats).map((seat) => new Option(`seat ${seat}`, `seat:${seat}`)),
  ];
  const valuesOf = (list) => String([...list].map(({ value }) => value));
  if (valuesOf(options) !== valuesOf(byId("view").options)) byId("view").replaceChildren(...options);
  byId("view").value = view.replace(/^agent@\d/, "agent");
  byId("whose-view").textContent = whose_view;
}
