// The page of `pokerzoo replay --web`. The address names the hand and the move.

import { showBoard } from "./board.js";
import { showRules } from "./games.js";
import { api, byId, onKey, phone, showError } from "./page.js";
import { showPanels } from "./panels.js";

const MOVE_PAUSE_MS = 600;
const SHOWDOWN_PAUSE_MS = 4000;

export async function start({ first_hand, last_hand }) {
  const inFile = (number) => Math.min(Math.max(Math.round(number) || 0, first_hand), last_hand);
  let [hand, step] = location.hash.slice(1).split("/").map(Number);
  let moment = null;
  let playing = false;
  let timer = null;
  let latest = 0;

  async function show(newHand, newStep, animated = false) {
    const mine = ++latest;
    clearTimeout(timer);
    [hand, step] = [inFile(newHand), newStep];
    try {
      const answer = await api(`hands/${hand}/${step}?tall=${phone.matches}&animated=${animated}`);
      if (mine !== latest) return;
      moment = answer;
      history.replaceState(null, "", `#${hand}/${step}`);
      byId("hand").value = hand;
      Object.assign(byId("step"), { max: moment.last_step, value: step });
      await showBoard(moment, animated);
      if (mine !== latest) return;
      showError(null);
      showPanels(moment);
      byId("detail").textContent = `Move ${step} of ${moment.last_step}`;
      if (playing) timer = setTimeout(forward, moment.is_over ? SHOWDOWN_PAUSE_MS : MOVE_PAUSE_MS);
    } catch (error) {
      if (error.status === 400 && step !== 0) return show(hand, 0); // an address from another file
      setPlaying(false);
      showError(error);
    }
  }

  function forward() {
    if (step < moment.last_step) show(hand, step + 1, true);
    else if (hand < last_hand) show(hand + 1, 0, true);
    else setPlaying(false);
  }

  function setPlaying(wanted) {
    playing = wanted;
    clearTimeout(timer);
    byId("autoplay").textContent = playing ? "Pause" : "Play";
    if (playing) forward();
  }

  Object.assign(byId("hand"), { min: first_hand, max: last_hand });
  byId("hand").onchange = () => show(byId("hand").valueAsNumber, 0);
  byId("step").oninput = () => show(hand, byId("step").valueAsNumber);
  byId("back").onclick = () => (step ? show(hand, step - 1) : show(hand - 1, 0));
  byId("forward").onclick = forward;
  byId("autoplay").onclick = () => setPlaying(!playing);
  byId("show-rules").onclick = () => showRules(moment.game);
  byId("transport").hidden = false;
  byId("buttons").hidden = true;
  phone.addEventListener("change", () => show(hand, step));
  onKey((key, event) => {
    const id = { ArrowLeft: "back", ArrowRight: "forward", " ": "autoplay" }[key];
    if (!id || (key === " " && event.target.matches("button"))) return false;
    byId(id).click();
    return true;
  });
  await show(hand, step || 0);
}
