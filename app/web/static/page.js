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

export function showError(error) {
  byId("error").hidden = !error;
  byId("error").textContent = error?.message ?? "";
}

/** Calls `handle` with keys that are not meant for a dialog, a focused control or the browser. */
export function onKey(handle) {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const presses = [" ", "Enter"].includes(key) && target.matches("button, [type=checkbox]");
    if (presses && event.repeat) event.preventDefault(); // holding a key is one gesture
    const taken = presses || document.querySelector("dialog[open]") || target.matches("[type=number], select");
    if (taken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (handle(key.length === 1 ? key.toLowerCase() : key, event)) event.preventDefault();
  });
}

// A control that is used by pointer gives the focus back, so that the keys keep their meaning.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true), true);
addEventListener("keydown", () => (pointing = false), true);
for (const [type, controls] of [["click", "button, [type=checkbox]"], ["change", "select"]]) {
  const release = ({ target }) => pointing && !target.closest("dialog") && target.closest(controls)?.blur();
  addEventListener(type, release, true);
}
