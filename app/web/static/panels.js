// The words around the board.

import { houseRules, withLabels } from "./games.js";
import { byId, element, signed } from "./page.js";

const BUTTONS_IN_A_ROW = 5; // on a phone
const CARDS = /\b((?:10|[2-9JQKA])[♣♦♥♠](?: (?:10|[2-9JQKA])[♣♦♥♠])*)/;

/** The nodes of `text`, with each run of cards drawn as little cards. */
export function withCards(text) {
  const card = (name) => element("span", { className: /[♦♥]/.test(name) ? "card red" : "card" }, name);
  const run = (names) => names.split(/( )/).map((part) => (part === " " ? part : card(part)));
  return text
    .split(CARDS)
    .map((part, index) => (index % 2 ? element("span", { className: "cards" }, ...run(part)) : part));
}

const log = byId("log");
const scrollLog = () => (log.scrollTop = log.scrollHeight);
new ResizeObserver(scrollLog).observe(log); // the panels above it grow and shrink

export function showPanels(moment) {
  const main = document.querySelector("main");
  main.hidden = false;
  main.classList.toggle("two-rows", moment.num_actions > BUTTONS_IN_A_ROW && !moment.is_over);
  document.title = `${moment.heading} · pokerzoo`;
  byId("heading").textContent = moment.heading;
  byId("status").replaceChildren(...withCards(moment.match_verdict || moment.status));
  byId("status").classList.toggle("verdict", moment.is_over);
  byId("last-hand").textContent = moment.match_verdict && `Last hand: ${moment.status}`;
  showHouseRules(moment).catch(() => {}); // the next move tries again
  byId("showdown-panel").hidden = !moment.showdown.length;
  byId("showdown").replaceChildren(...moment.showdown.map((text) => item({ text })));
  log.replaceChildren(...moment.log.map(item));
  scrollLog();
}

async function showHouseRules(moment) {
  const rules = await houseRules(moment);
  byId("house-panel").hidden = !rules.length;
  byId("house-panel").classList.toggle("fixed", moment.has_start); // a start holds only under its own rules
  byId("house-list").replaceChildren(...rules.map((text) => item({ text })));
}

function item({ text, kind = "", move }) {
  const line = element("li", { className: kind }, ...withCards(text));
  if (move) line.dataset.move = move;
  return line;
}

export function amount(tag, number, digits = 0) {
  return element(tag, { className: number > 0 ? "gain" : number < 0 ? "loss" : "" }, signed(number, digits));
}

export function showScores(scores) {
  const row = ([name, total]) => element("div", {}, element("dt", {}, name), amount("dd", total));
  byId("scores").replaceChildren(...scores.map(row));
}

const dismissed = new Set();
let notices = [];

export async function showNotices(all, game) {
  const mine = (notices = [...new Set(all)].filter((notice) => !dismissed.has(notice)));
  const texts = await Promise.all(mine.map((notice) => (game ? withLabels(notice, game).catch(() => notice) : notice)));
  if (mine !== notices) return;
  byId("notices").hidden = !texts.length;
  byId("notices-text").textContent = texts.join(". ");
}

byId("notices-close").onclick = () => {
  for (const notice of notices) dismissed.add(notice);
  showNotices([]);
};
