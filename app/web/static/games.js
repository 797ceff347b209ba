// Each game has a file in games/ with its blurb, its option fields and its rules.

import { byId } from "./page.js";

const files = new Map();

export async function gamePart(game, part) {
  if (!files.has(game)) {
    const html = await (await fetch(`static/games/${game}.html`)).text();
    files.set(game, new DOMParser().parseFromString(html, "text/html"));
  }
  return document.importNode(files.get(game).getElementById(part).content, true);
}

export async function showRules(game) {
  byId("rules-text").replaceChildren(await gamePart(game, "rules"));
  byId("rules").showModal();
}
