// The page keeps the conversation and sends it as `context`, so nothing typed here reaches Kafka's consumers.

import { call } from "./api.js";
import { button, element, showTurn, showVerdict } from "./verdicts.js";

const MAX_HISTORY = 32;
const list = document.getElementById("turns");
const composer = document.getElementById("composer");
const input = document.getElementById("text");
let history = [];
let isWaiting = false;

/** Whether the turn was taken. */
async function say(role, text) {
  if (isWaiting || !text.trim()) return false;
  const turn = { role, text };
  const item = showTurn(turn);
  if (role === "user") {
    isWaiting = true;
    const verdict = await call("v1/turns", { text, context: history });
    isWaiting = false;
    if (!verdict) return false;
    turn.turn_id = verdict.turn_id;
    const options = verdict.options.map(({ label }) => button(() => say("user", label), label));
    item.append(showVerdict(verdict), element("div", "buttons options", ...options));
  }
  list.querySelector(".options")?.remove();
  history = [...history, turn].slice(-MAX_HISTORY);
  list.append(item);
  window.scrollTo(0, document.body.scrollHeight);
  return true;
}

composer.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = input.value;
  if ((await say(event.submitter?.value ?? "user", text)) && input.value === text) input.value = "";
  input.focus();
});

input.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    composer.requestSubmit();
  }
});

document.getElementById("restart").addEventListener("click", () => {
  history = [];
  list.replaceChildren();
  input.focus();
});
