// What every part of the page needs.

export const byId = (id) => document.getElementById(id);
export const phone = matchMedia("(max-width: 640px)");
export const calm = matchMedia("(prefers-reduced-motion: reduce)");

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
  const answer = await response.json().catch(() => ({ detail: "the server failed: see its terminal" }));
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}

export function showError(error) {
  byId("error").hidden = !error;
  byId("error").textContent = error?.message ?? "";
}

/** Calls `handle` with keys that are not meant for a dialog, a text field or the browser. */
export function onKey(handle) {
  addEventListener("keydown", (event) => {
    const taken = document.querySelector("dialog[open]") || event.target.matches("[type=number]");
    if (taken || event.ctrlKey || event.metaKey || event.altKey) return;
    if (handle(event.key.length === 1 ? event.key.toLowerCase() : event.key, event)) {
      event.preventDefault();
    }
  });
}
