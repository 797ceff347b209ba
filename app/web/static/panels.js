// The words around the board.

import { byId, element, signed } from "./page.js";

const CARDS = /\b((?:10|[2-9JQKA])[♣♦♥♠](?: (?:10|[2-9JQKA])[♣♦♥♠])*)/;

/** The nodes of `text`, with each run of cards drawn as little cards. */
export function withCards(text) {
  const card = (name) => element("span", { className: /[♦♥]/.test(name) ? "card red" : "card" }, name);
  const run = (names) => names.split(/( )/).map((part) => (part === " " ? part : card(part)));
  return text
    .split(CARDS)
    .map((part, index) => (index % 2 ? element("span", { className: "cards" }, ...run(part)) : part));
}

export function showPanels(moment) {
  document.querySelector("main").hidden = false;
  document.title = `${moment.heading} · pokerzoo`;
  byId("heading").textContent = moment.heading;
  byId("status").replaceChildren(...withCards(moment.status));
  byId("status").classList.toggle("verdict", moment.is_over);
  byId("showdown-panel").hidden = !moment.showdown.length;
  byId("showdown").replaceChildren(...moment.showdown.map((line) => item(line)));
  byId("log").replaceChildren(...moment.log.map(({ text, kind }) => item(text, kind)));
  byId("log").scrollTop = byId("log").scrollHeight;
}

const item = (text, className = "") => element("li", { className }, ...withCards(text));

export function showScores(scores) {
  byId("score-panel").hidden = false;
  const rows = scores.map(([name, total]) => {
    const className = total > 0 ? "gain" : total < 0 ? "loss" : "";
    return element("div", {}, element("dt", {}, name), element("dd", { className }, signed(total)));
  });
  byId("scores").replaceChildren(...rows);
}
