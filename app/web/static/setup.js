// The form that opens a table.

import { blurbOf, gamePart, houseRules, showRules, withLabels } from "./games.js";
import { api, byId, element, range } from "./page.js";

const SLOW_MS = 2500;
const dialog = byId("setup");
const form = dialog.querySelector("form");
const optionFields = () => [...form.querySelectorAll(".fields [name]")];

function valueOf({ dataset, value }) {
  if ("number" in dataset) return Number(value);
  return value.trim().toLowerCase() === "none" ? "" : value;
}

export class Setup {
  #memory; // the key of `#entered` in storage: a server with other games gets a fresh form
  #entered; // what the person has put in each field

  constructor({ games, coach }, onOpened) {
    Object.assign(this, { games, coach, onOpened });
    this.#memory = `form ${JSON.stringify(games)}`;
    this.#entered = JSON.parse(sessionStorage[this.#memory] ?? "{}");
    form.oninput = ({ target }) => {
      byId("setup-error").textContent = "";
      this.#enter(target.name === "game" ? "game" : target.name ? this.#keyOf(target.name) : target.id, target.value);
      if (target.closest("#house-rules")) this.#showHouseRules();
    };
    form.onchange = ({ target }) => {
      if (target.name === "game" || target.id === this.#startId) this.#showGame();
      else this.#showLineup();
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
    byId("reset").onclick = () => this.#resetHouseRules();
    byId("cancel").onclick = () => dialog.close();
    byId("setup-rules").onclick = () => showRules(this.rules());
  }

  async prepare() {
    byId("games").append(...(await Promise.all(this.games.map((game) => this.#tile(game)))));
    const { has_start, rivals, options } = this.#game;
    const isFull = has_start && rivals.length === (options.num_players ?? 2); // as for a start saved to watch
    byId("role").value = this.#entered.role ?? (isFull ? "watch" : "play");
    await this.#showGame();
    return this;
  }

  open({ canCancel }) {
    byId("setup-error").textContent = "";
    byId("cancel").hidden = !canCancel;
    dialog.showModal();
  }

  /** The form for a table like this one, without its house rules. The one in play keeps them. */
  async openWithStandardRules({ game, name, options, lineup, coach, watching }) {
    const same = this.games.find((each) => each.name === name) ?? this.games.find((each) => each.game === game);
    this.#enter("game", (form.elements.game.value = same.name));
    this.#enter("role", (byId("role").value = watching ? "watch" : "play"));
    this.#enter(this.#startId, "");
    for (const [option, value] of Object.entries(options)) this.#enter(this.#keyOf(option), value);
    await this.#showGame();
    const agents = [...lineup.filter(Boolean), coach];
    for (const select of byId("lineup").querySelectorAll("select")) this.#enter(select.id, agents.shift());
    await this.#showGame();
    this.#resetHouseRules();
    this.open({ canCancel: true });
  }

  /** Also shows the field that the message is about, which may be folded away. */
  async complain(message) {
    const field = optionFields().find(({ name }) => message.startsWith(`${name} must`));
    if (field?.closest("details")) field.closest("details").open = true;
    field?.focus();
    byId("setup-error").textContent = await withLabels(message, this.#game.game);
  }

  rules() {
    return { ...this.#preset, options: { ...this.#preset.options, ...this.#options() } };
  }

  #enter(key, value) {
    this.#entered[key] = value;
    sessionStorage[this.#memory] = JSON.stringify(this.#entered);
  }

  /** Each game remembers its own entries. */
  #keyOf(field) {
    return `${this.#game.name} ${field}`;
  }

  get #game() {
    return this.games.find(({ name }) => name === this.#entered.game) ?? this.games[0];
  }

  get #startId() {
    return this.#keyOf("start");
  }

  /** The game, or the endgame of it that is chosen. */
  get #preset() {
    return this.#game.endgames.find(({ name }) => name === this.#entered[this.#startId]) ?? this.#game;
  }

  async #tile(game) {
    const radio = element("input", { type: "radio", name: "game", value: game.name, checked: game === this.#game });
    const blurb = element("span", {}, await blurbOf(game));
    return element("label", {}, radio, element("b", {}, game.title), blurb);
  }

  async #showGame() {
    const { game, endgames } = this.#game;
    const [options, house] = [await gamePart(game, "options"), await gamePart(game, "house-rules")];
    const starts = { "": "a fresh deal", ...Object.fromEntries(endgames.map(({ name }) => [name, name])) };
    if (endgames.length) options.append(this.#choice("Start from", this.#startId, starts, ""));
    byId("blurb").replaceChildren(await blurbOf(this.#game));
    const focused = document.activeElement.id;
    byId("options").replaceChildren(options);
    byId("house-rules").replaceChildren(house);
    byId(focused)?.focus();
    for (const field of optionFields()) this.#fill(field);
    const seats = range(this.#preset.options.num_players ?? 2).map((seat) => new Option(seat));
    byId("seat").replaceChildren(...seats);
    byId("seat").selectedIndex = Math.min(this.#entered.seat ?? 0, seats.length - 1);
    byId("lineup").replaceChildren();
    this.#showLineup();
    await this.#showHouseRules();
  }

  async #showHouseRules() {
    const rules = await houseRules(this.rules());
    byId("house-summary").textContent = `(${rules.join("; ") || "none"})`;
    byId("reset").hidden = !rules.length || this.#preset.has_start;
  }

  #resetHouseRules() {
    for (const field of byId("house-rules").querySelectorAll("[name]")) {
      this.#enter(this.#keyOf(field.name), this.#game.standard[field.name]);
      this.#fill(field);
    }
    byId("setup-error").textContent = "";
    this.#showHouseRules();
  }

  /** A start holds only under its own options, and a field holds only one stack. */
  #fill(field) {
    const usual = this.#preset.options[field.name];
    const entered = this.#entered[this.#keyOf(field.name)];
    field.disabled = this.#preset.has_start || (Array.isArray(usual) && entered === undefined);
    const shown = field.disabled ? usual : (entered ?? usual);
    if (field.options && ![...field.options].some(({ value }) => value === String(shown))) field.add(new Option(shown));
    if (Array.isArray(usual)) field.placeholder = usual.join(", ");
    field.value = shown;
  }

  #options() {
    const fields = optionFields().filter(({ disabled }) => !disabled);
    return Object.fromEntries(fields.map((field) => [field.name, valueOf(field)]));
  }

  /** The label of each seat's agent, with null for the person's seat. */
  #seats() {
    const watching = byId("role").value === "watch";
    const count = this.rules().options.num_players ?? 2;
    const own = this.#preset.has_start ? byId("seat").selectedIndex : 0;
    const opponent = (seat) => (count === 2 ? "Opponent" : `Opponent ${seat}`);
    return range(count).map((seat) => (watching ? `Seat ${seat}` : seat === own ? null : opponent(seat)));
  }

  #showLineup() {
    byId("seat-field").hidden = !this.#preset.has_start || byId("role").value === "watch";
    const labels = this.#seats().filter(Boolean);
    if (this.#seats().includes(null)) labels.push("Coach");
    const shown = [...byId("lineup").querySelectorAll("select")].map(({ id }) => id);
    if (String(labels.map((label) => this.#keyOf(label))) === String(shown)) return;
    const { agents, rivals } = this.#preset;
    const usual = (label, index) => (label === "Coach" ? this.coach : (rivals[index] ?? rivals.at(-1)));
    const field = (label, index) => this.#choice(label, this.#keyOf(label), agents, usual(label, index));
    byId("lineup").replaceChildren(...labels.map(field));
  }

  /** `texts` holds the words for each value. */
  #choice(label, id, texts, usual) {
    const chosen = Object.hasOwn(texts, this.#entered[id]) ? this.#entered[id] : usual;
    const option = ([value, text]) => new Option(text, value, false, value === chosen);
    return element("label", {}, label, element("select", { id }, ...Object.entries(texts).map(option)));
  }

  async #submit() {
    const blank = optionFields().find((field) => !field.checkValidity());
    if (blank) return this.complain(`${blank.name} must be a whole number`);
    const slow = "Loading the agents. The very first deal also compiles the game.";
    const timer = setTimeout(() => (byId("setup-error").textContent = slow), SLOW_MS);
    const agentAt = (label) => byId(this.#keyOf(label))?.value ?? null;
    byId("deal").disabled = true;
    try {
      const wish = { game: this.#preset.name, options: this.#options() };
      const { id } = await api("tables", { ...wish, lineup: this.#seats().map(agentAt), coach: agentAt("Coach") });
      this.onOpened(id);
      dialog.close();
      document.activeElement.blur(); // or Space would open this form again
    } catch (error) {
      await this.complain(error.message);
    } finally {
      clearTimeout(timer);
      byId("deal").disabled = false;
    }
  }
}
