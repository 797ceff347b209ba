// What every part of the page needs.

export const byId = (id) => document.getElementById(id);
export const phone = matchMedia("(max-width: 640px) and (orientation: portrait)");
export const calm = matchMedia("(prefers-reduced-motion: reduce)");
export const range = (length) => Array.from({ length }, (_, index) => index);

/** Children that are strings become text, so that no name is ever read as markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const signed = (number, digits = 0) =>
  number.toLocaleString("en", {
    signDisplay: "exceptZero",
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });

export async function api(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const request = body ? { ...post, body: JSON.stringify(body) } : {};
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Error("the server does not answer: is pokerzoo still running?");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const reason = answer?.detail ?? "the server failed: see its terminal";
  throw Object.assign(new Error(reason), { status: response.status });
}

/** On a phone the panels lie below the board, and may have pushed it off the screen. */
export function scrollToBoard() {
  for (const part of document.querySelectorAll("main, aside")) part.scrollTop = 0;
}

/** The server's messages are phrases, as in a terminal. One may begin with an agent's name. */
export function sentence(phrase) {
  const text = phrase.replace(/^(the|that|this|a|it|no|only) /, (word) => word[0].toUpperCase() + word.slice(1));
  return /[.?]$/.test(text) ? text : `${text}.`;
}

export function showError(error, retry) {
  byId("error").hidden = !error;
  byId("error-text").textContent = error?.message ?? "";
  Object.assign(byId("retry"), { hidden: !retry, onclick: retry });
}

// A control that is used by pointer gives the focus back, so that the keys keep their meaning.
let pointed = null; // since the last key
addEventListener("pointerdown", ({ target }) => (pointed = target), true);
for (const [type, controls] of [["click", "button, [type=checkbox]"], ["change", "select"]]) {
  const release = ({ target }) => pointed && !target.closest("dialog") && target.closest(controls)?.blur();
  addEventListener(type, release, true);
}
addEventListener("keydown", ({ key }) => {
  // A menu that closes on its old choice sends no event, and so still has the focus.
  if (key !== "Tab" && pointed && !pointed.closest("dialog")) pointed.closest("select")?.blur();
  pointed = null;
}, true);

// Quick clicks are presses. Text is selected by dragging.
addEventListener("mousedown", (event) => {
  if (event.detail > 1 && !event.target.closest("input, select, code, #rules")) event.preventDefault();
});

const MENU_KEYS = ["ArrowUp", "ArrowDown", "Enter"];

/** Calls `handle` with keys that are not meant for a dialog, a focused control or the browser. */
export function onKey(handle) {
  addEventListener("keydown", (event) => {
    const { key } = event;
    const focused = document.activeElement;
    const presses = [" ", "Enter"].includes(key) && focused.matches("button, [type=checkbox]");
    if (presses && event.repeat) event.preventDefault(); // holding a key is one gesture
    const edits = event.target.matches("[type=number]") || (focused.matches("select") && MENU_KEYS.includes(key));
    const taken = presses || edits || document.querySelector("dialog[open]");
    if (taken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (handle(key.length === 1 ? key.toLowerCase() : key, event)) event.preventDefault();
  });
}
