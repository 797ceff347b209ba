// The panel with what a seat should believe about its rivals' hidden cards.

import { byId, element } from "./page.js";
import { withCards } from "./panels.js";

const panel = byId("ranges-panel");

export function hideRanges() {
  panel.hidden = true;
  byId("ranges-note").textContent = "";
  byId("ranges").replaceChildren();
}

/** Until the next answer comes the last one stays, dimmed, so that the panels below keep still. */
export function showRanges(answer) {
  panel.hidden = false;
  panel.ariaBusy = String(!answer);
  if (!answer) return void (byId("ranges-note").textContent ||= "Thinking…");
  const { error, summary, rivals = [], caveats = [] } = answer;
  byId("ranges-note").textContent = error ?? summary;
  byId("ranges").replaceChildren(...rivals.map(row), ...caveats.map((text) => element("li", {}, element("small", {}, text))));
}

function row({ title, ahead, kinds, holdings }, _, all) {
  const odds = ([what, chance]) => element("span", {}, ...withCards(what), " ", element("b", {}, chance));
  const line = (className, pairs) => element("p", { className }, ...pairs.map(odds));
  const heading = element("h3", {}, title, element("small", {}, all.length > 1 ? ahead : ""));
  return element("li", {}, heading, line("kinds", kinds), line("holdings", holdings));
}
