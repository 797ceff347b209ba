// The form that opens a table.

import { gamePart, showRules } from "./games.js";
import { api, byId, element } from "./page.js";

const SLOW_MS = 2500;
const dialog = byId("setup");
const form = dialog.querySelector("form");

export class Setup {
  #agents = new Map(); // the select of each seat, and the coach's

  constructor({ games, default_agent }, onOpened) {
    Object.assign(this, { games, defaultAgent: default_agent, onOpened });
    form.onchange = () => this.#showLineup();
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
    byId("cancel").onclick = () => dialog.close();
    byId("setup-rules").onclick = () => showRules(this.game.name);
  }

  async prepare() {
    byId("games").append(...(await Promise.all(this.games.map((game) => this.#tile(game)))));
    byId("games").querySelector("input").checked = true;
    await this.#choose(this.games[0]);
  }

  open(message = "") {
    byId("setup-error").textContent = message;
    byId("cancel").hidden = document.querySelector("main").hidden;
    dialog.showModal();
  }

  async #tile(game) {
    const radio = element("input", { type: "radio", name: "game", value: game.name });
    radio.onchange = () => this.#choose(game);
    const blurb = element("span", {}, await gamePart(game.name, "blurb"));
    return element("label", {}, radio, element("b", {}, game.title), blurb);
  }

  async #choose(game) {
    for (const part of ["options", "house-rules"]) {
      byId(part).replaceChildren(await gamePart(game.name, part));
    }
    for (const field of form.querySelectorAll("#options [name], #house-rules [name]")) {
      field.value = game.options[field.name];
    }
    this.game = game;
    this.#agents.clear();
    this.#showLineup();
  }

  #options() {
    const fields = [...form.querySelectorAll(".fields [name]")];
    const valueOf = (field) => ("number" in field.dataset ? Number(field.value) : field.value);
    return Object.fromEntries(fields.map((field) => [field.name, valueOf(field)]));
  }

  /** The label of each seat's agent, with null for the person's seat. */
  #seats() {
    const watching = byId("role").value === "watch";
    const length = this.#options().num_players ?? 2;
    const opponent = (seat) => (length === 2 ? "Opponent" : `Opponent ${seat}`);
    const label = (seat) => (watching ? `Seat ${seat}` : seat ? opponent(seat) : null);
    return Array.from({ length }, (_, seat) => label(seat));
  }

  #showLineup() {
    const labels = [...this.#seats().filter(Boolean), "Coach"];
    const shown = [...byId("lineup").children].map((label) => label.firstChild.data);
    if (this.#agents.size && String(labels) === String(shown)) return;
    const fields = labels.map((label) => element("label", {}, label, this.#select(label)));
    byId("lineup").replaceChildren(...fields);
  }

  #select(label) {
    if (!this.#agents.has(label)) {
      const option = (name) => new Option(name, name, false, name === this.defaultAgent);
      this.#agents.set(label, element("select", {}, ...this.game.agents.map(option)));
    }
    return this.#agents.get(label);
  }

  async #submit() {
    const note = byId("setup-error");
    const slow = "Loading the agents. The very first deal also compiles the game.";
    const timer = setTimeout(() => (note.textContent = slow), SLOW_MS);
    byId("deal").disabled = true;
    try {
      const { id } = await api("tables", {
        game: this.game.name,
        options: this.#options(),
        lineup: this.#seats().map((label) => label && this.#select(label).value),
        coach: this.#select("Coach").value,
      });
      dialog.close();
      document.activeElement.blur(); // or Space would open this form again
      this.onOpened(id);
    } catch (error) {
      note.textContent = error.message;
    } finally {
      clearTimeout(timer);
      byId("deal").disabled = false;
    }
  }
}
