// The buttons below the board, and choosing a move by pointer, touch or key.

import { hasHotspot, previewOnBoard } from "./board.js";
import { byId, element, onKey } from "./page.js";
import { withCards } from "./panels.js";

const DOUBLE_CLICK = { ms: 500, pixels: 24 };
const bar = byId("buttons");
let offers = []; // each has a key, a label and run(); a move has its action and detail too
let offeredAt = 0;
let lastClick = null;
let previewed = null;
let armed = null; // touch has no hover, so the first tap on a move only previews
let touching = false;
let pointer = null; // where the mouse is, while it is over the board

export function offer(newOffers) {
  const labels = (list) => String(list.map(({ label }) => label));
  if (labels(newOffers) === labels(offers)) return; // replacing a button would lose a click on it
  const focused = offers[[...bar.children].indexOf(document.activeElement)];
  [offers, offeredAt] = [newOffers, performance.now()];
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
    onclick: (event) => choose(choice, event),
    onpointerenter: look,
    onfocus: look,
    onpointerleave: () => touching || preview(null),
  };
  return element("button", properties, ...(onBoard ? [choice.key] : [choice.label, key]));
}

function preview(choice) {
  previewed = choice;
  previewOnBoard(choice?.action ?? null);
  offers.forEach((each, index) => bar.children[index].classList.toggle("armed", each === armed));
  let text = choice?.detail ? `${choice.label}: ${choice.detail}` : "";
  if (choice && choice === armed) text = `${text || choice.label}. Tap again to play`;
  byId("detail").replaceChildren(...withCards(text));
}

/** Is this the second half of a double click, whose first was aimed at something else? */
function isEcho({ timeStamp, x, y, detail }) {
  if (!detail || !lastClick || lastClick.timeStamp > offeredAt) return false;
  const near = Math.hypot(x - lastClick.x, y - lastClick.y) < DOUBLE_CLICK.pixels;
  return near && (detail > 1 || timeStamp - lastClick.timeStamp < DOUBLE_CLICK.ms);
}

function choose(choice, click) {
  if (isEcho(click)) return;
  if (!touching || armed === choice || choice.action === undefined) return choice.run();
  armed = choice;
  preview(choice);
}

function offerAt({ x, y }) {
  const spot = document.elementFromPoint(x, y)?.closest("[data-action]");
  return offers.find(({ action }) => spot && action === Number(spot.dataset.action)) ?? null;
}

addEventListener("click", (event) => (lastClick = event));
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
  if (offerAt(event)) choose(offerAt(event), event);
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
  if (event.repeat) return false;
  const chosen = offers.find((choice) => choice.key === key || (key === "Enter" && choice.primary));
  chosen?.run();
  return Boolean(chosen);
});
