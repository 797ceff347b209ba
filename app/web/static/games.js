// Each game may have a file in games/ with its blurb, its option fields and its rules.

import { byId, element } from "./page.js";

const FROM_A_START = " Every hand is taken up after the same opening moves.";
const files = new Map();

async function fetchFile(game) {
  const response = await fetch(`static/games/${game}.html`);
  if (!response.ok && response.status !== 404) throw new Error("the server failed: see its terminal");
  return new DOMParser().parseFromString(response.ok ? await response.text() : "", "text/html");
}

export async function gamePart(game, part) {
  if (!files.has(game)) files.set(game, await fetchFile(game));
  const template = files.get(game).getElementById(part);
  return template ? document.importNode(template.content, true) : new DocumentFragment();
}

/** That of a named game, or else that of the game. */
export async function blurbOf({ game, name }) {
  const own = await gamePart(game, `${name}-blurb`);
  return own.hasChildNodes() ? own : gamePart(game, `${game}-blurb`);
}

/** The rules in force: `data-option` is filled in, and `data-if` and `data-unless` choose. */
export async function showRules({ game, name, title, options, has_start }) {
  const rules = await gamePart(game, "rules");
  const about = element("p", {}, await blurbOf({ game, name }), has_start ? FROM_A_START : "");
  rules.prepend(element("h2", {}, title), about);
  const holds = (condition) => Object.entries(options).some((pair) => pair.join("=") === condition);
  for (const part of rules.querySelectorAll("[data-if]")) if (!holds(part.dataset.if)) part.remove();
  for (const part of rules.querySelectorAll("[data-unless]")) {
    if (part.dataset.unless.split(" ").some(holds)) part.remove();
  }
  for (const part of rules.querySelectorAll("[data-option]")) {
    part.textContent = [options[part.dataset.option]].flat().join(", ");
  }
  byId("rules-text").replaceChildren(rules);
  byId("rules").showModal();
}

const fieldsOf = async (game, part) => [...(await gamePart(game, part)).querySelectorAll("[name]")];
const labelOf = (field) => field.parentNode.firstChild.data.trim();

function inWords(field, value) {
  const option = [...(field.options ?? [])].find((each) => each.value === String(value));
  return option?.text ?? ([value].flat().join(", ") || "none");
}

/** Each house rule that is not the standard one, in the form's words. */
export async function houseRules({ game, options, standard }) {
  const differs = ({ name }) => String(options[name]) !== String(standard[name]);
  const fields = (await fieldsOf(game, "house-rules")).filter(differs);
  return fields.map((field) => `${labelOf(field)}: ${inWords(field, options[field.name])}`);
}

/** A message of the server's, with the form's words in place of the options' names. */
export async function withLabels(message, game) {
  for (const field of [...(await fieldsOf(game, "options")), ...(await fieldsOf(game, "house-rules"))]) {
    const label = `“${labelOf(field)}”`;
    const compared = new RegExp(`\\b${field.name}='?([^ ']*)'? \\(here '?([^')]*)'?\\)`);
    message = message.replace(new RegExp(`^${field.name}(?= must)`), label);
    message = message.replace(compared, (_, then, now) => `${label} at ${inWords(field, then)} (here ${inWords(field, now)})`);
  }
  return message;
}
