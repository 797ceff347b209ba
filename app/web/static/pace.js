// How fast things happen by themselves.

import { byId, calm } from "./page.js";

const MOVE_PAUSE_MS = 550;
const CALM_PAUSE_MS = 900; // without animations, moves need longer to be read
const SHOWDOWN_PAUSE_MS = 4500;
const speed = byId("speed");

speed.value = localStorage.speed ?? "1";
speed.onchange = () => (localStorage.speed = speed.value);

export const paced = (ms) => ms / (Number(speed.value) || 1);

export function pauseAfter(moment) {
  return paced(moment.is_over ? SHOWDOWN_PAUSE_MS : calm.matches ? CALM_PAUSE_MS : MOVE_PAUSE_MS);
}
