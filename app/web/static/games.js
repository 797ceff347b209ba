// Each game may have a file in games/ with its blurb, its option fields and its rules.

import { byId } from "./page.js";

const files = new Map();

async function fetchFile(game) {
  const response = await fetch(`static/games/${game}.html`);
  return new DOMParser().parseFromString(response.ok ? await response.text() : "", "text/html");
}

export async function gamePart(game, part) {
  if (!files.has(game)) files.set(game, await fetchFile(game));
  const template = files.get(game).getElementById(part);
  return template ? document.importNode(template.content, true) : new DocumentFragment();
}

/** The rules in force: `data-option` is filled in, and `data-if` and `data-unless` choose. */
export async function showRules({ game, options }) {
  const rules = await gamePart(game, "rules");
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

/** A message of the server's, with the form's labels in place of the options' names. */
export async function withLabels(message, game) {
  const parts = [await gamePart(game, "options"), await gamePart(game, "house-rules")];
  for (const field of parts.flatMap((part) => [...part.querySelectorAll("[name]")])) {
    const label = `“${field.parentNode.firstChild.data.trim()}”`;
    message = message.replace(new RegExp(`^${field.name}(?= must)`), label);
    message = message.replace(new RegExp(`\\b${field.name}=(?=\\S* \\(here)`), `${label} at `);
  }
  return message;
}
