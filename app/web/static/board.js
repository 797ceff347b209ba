// Shows the server's pictures, and moves each card from where the last picture had it.

import { paced } from "./pace.js";
import { byId, calm } from "./page.js";

const DROP_MS = 190;
const LONGEST_SOWING_MS = 2200;
const MOVE_MS = 340;
const DEAL_GAP_MS = 22;
const FAR = 50; // a card that moves less is only making room

const board = byId("board");
let showing = 0;

export async function showBoard(moment, animated) {
  const mine = ++showing;
  if (!animated || calm.matches) return void draw(moment.picture);
  const dropMs = Math.min(DROP_MS, LONGEST_SOWING_MS / moment.midway.length);
  for (const picture of moment.midway) {
    await glide(picture, poses(), paced(dropMs));
    if (mine !== showing) return;
  }
  await glide(moment.picture, moment.is_deal ? new Map() : poses(), paced(MOVE_MS));
}

/** Shows what `action` would do, or with null nothing. */
export function previewOnBoard(action) {
  for (const preview of board.querySelectorAll("[data-preview]")) {
    preview.classList.toggle("shown", Number(preview.dataset.preview) === action);
  }
}

export const hasHotspot = (action) => Boolean(board.querySelector(`[data-action="${action}"]`));

function draw(picture) {
  const svg = new DOMParser().parseFromString(picture, "image/svg+xml").documentElement;
  board.replaceChildren(svg);
  return svg;
}

const cards = () => [...board.querySelectorAll("[data-place]")];
const poseOf = (card) => card.getAttribute("transform").match(/-?[\d.]+/g).map(Number);
const poses = () => new Map(cards().map((card) => [card.dataset.place, poseOf(card)]));
const keyframe = ([x, y, angle, scale]) => ({
  transform: `translate(${x}px, ${y}px) rotate(${angle}deg) scale(${scale})`,
});

function glide(picture, origins, duration) {
  const svg = draw(picture);
  const deck = [...svg.dataset.deck.split(" ").map(Number), 0, 0.6];
  let dealt = 0;
  const flights = cards().map(async (card) => {
    const [from, to] = [origins.get(card.dataset.place), poseOf(card)];
    if (String(from) === String(to)) return;
    const start = from ? keyframe(from) : { ...keyframe(deck), opacity: 0 };
    const delay = from ? 0 : paced(DEAL_GAP_MS) * dealt++;
    const slot = new Comment();
    if (from && Math.hypot(to[0] - from[0], to[1] - from[1]) > FAR) {
      card.replaceWith(slot);
      svg.append(card); // it flies above everything else
    }
    const timing = { duration, delay, easing: "ease-out", fill: "backwards" };
    await card.animate([start, keyframe(to)], timing).finished;
    slot.replaceWith(card);
  });
  return Promise.allSettled(flights);
}
