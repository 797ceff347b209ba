// The buttons below the board, and choosing a move by pointer, touch or key.

import { hasHotspot, previewOnBoard } from "./board.js";
import { byId, element, onKey } from "./page.js";
import { withCards } from "./panels.js";

const bar = byId("buttons");
let offers = []; // each has a key, a label and run(); a move has its action and detail too
let previewed = null;
let armed = null; // touch has no hover, so the first tap on a hotspot only previews
let touching = false;
let pointer = null; // where the mouse is, while it is over the board

export function offer(newOffers) {
  const labels = (list) => String(list.map(({ label }) => label));
  if (labels(newOffers) === labels(offers)) return; // replacing a button would lose a click on it
  const focused = offers[[...bar.children].indexOf(document.activeElement)];
  offers = newOffers;
  armed = null;
  bar.replaceChildren(...offers.map(button));
  preview(pointer && offerAt(pointer));
  bar.children[offers.findIndex(({ key }) => key === focused?.key)]?.focus();
}

function button(choice) {
  const onBoard = hasHotspot(choice.action);
  const key = element("kbd", {}, choice.key === " " ? "Space" : choice.key);
  const look = () => preview(choice);
  const properties = {
    className: onBoard ? "spot" : choice.primary ? "primary" : "",
    ariaLabel: [choice.label, choice.detail].filter(Boolean).join(": "),
    onclick: () => choose(choice),
    onpointerenter: look,
    onfocus: look,
    onpointerleave: () => touching || preview(null),
  };
  return element("button", properties, ...(onBoard ? [choice.key] : [choice.label, key]));
}

function preview(choice) {
  previewed = choice;
  previewOnBoard(choice?.action ?? null);
  const again = choice && choice === armed ? ". Tap again to play" : "";
  const text = choice?.detail ? `${choice.label}: ${choice.detail}${again}` : "";
  byId("detail").replaceChildren(...withCards(text));
}

function choose(choice) {
  if (!touching || armed === choice || !hasHotspot(choice.action)) return choice.run();
  armed = choice;
  preview(choice);
}

function offerAt({ x, y }) {
  const spot = document.elementFromPoint(x, y)?.closest("[data-action]");
  return offers.find(({ action }) => spot && action === Number(spot.dataset.action)) ?? null;
}

addEventListener("pointerdown", (event) => (touching = event.pointerType === "touch"), true);
byId("board").onpointermove = (event) => {
  if (event.pointerType === "touch") return;
  pointer = event;
  if (offerAt(pointer) !== previewed) preview(offerAt(pointer));
};
byId("board").onpointerleave = () => {
  pointer = null;
  if (!touching) preview(null);
};
byId("board").onclick = (event) => {
  if (offerAt(event)) choose(offerAt(event));
};

onKey((key, event) => {
  touching = false;
  const buttons = [...bar.children];
  const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
  if (step && buttons.length) {
    const at = buttons.indexOf(document.activeElement);
    buttons.at(at < 0 ? Math.min(step, 0) : (at + step) % buttons.length).focus();
    return true;
  }
  if (event.repeat || (key === " " && event.target.matches("button, input"))) return false;
  const chosen = offers.find((choice) => choice.key === key);
  chosen?.run();
  return Boolean(chosen);
});
