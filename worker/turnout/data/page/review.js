// One key, or one click, for each verdict. A label is on the server's disk before the next verdict shows.

import { call } from "./api.js";
import { button, element, reading, showTurn, showVerdict } from "./verdicts.js";

const section = document.getElementById("review");
let keys = [];
let items = [];
let place = 0;
let actions = new Map();
let isWaiting = false;

async function load() {
  actions = new Map();
  section.replaceChildren();
  const answer = await call("v1/review");
  if (!answer) return;
  ({ keys, items } = answer);
  show(0);
}

async function label({ act, work_type }) {
  if (isWaiting) return;
  isWaiting = true;
  const saved = await call("v1/feedback", { verdict_id: items[place].verdict.id, act, work_type, source: "review" });
  isWaiting = false;
  if (saved) show(place + 1);
}

function show(next) {
  if (isWaiting) return;
  place = Math.max(0, next);
  actions = new Map();
  const item = items[place];
  const back = offer("Backspace", "back", () => show(place - 1));
  if (!item) {
    const end = items.length ? "That was the last of these." : "There is nothing to review.";
    section.replaceChildren(element("p", "aside", end), row(offer("Enter", "look for more", load), place && back));
    return;
  }
  const { verdict, proposed, corrected } = item;
  const earlier = verdict.context.map(showTurn);
  for (const turn of earlier) turn.className = "aside";
  const turn = showTurn({ role: "user", text: verdict.text });
  turn.append(showVerdict(verdict));
  const name = proposed ? reading(proposed.act, proposed.work_type) : "a request. Which work type?";
  const choices = (wanted) => keys.filter(wanted).map((each) => offer(each.key, each.name, () => label(each)));
  section.replaceChildren(
    element("p", "aside", `${place + 1} of ${items.length}. How should the last turn be read?`),
    element("ol", "", ...earlier, turn),
    element(
      "div",
      "choices",
      corrected && element("p", "corrected", `Corrected to ${name}`),
      row(proposed && offer("Enter", name, () => label(proposed)), offer("Space", "skip", () => show(place + 1)), back),
      row(...choices((each) => !each.work_type)),
      row(...choices((each) => each.work_type)),
    ),
  );
}

function offer(key, name, action) {
  actions.set(key, action);
  return button(action, element("kbd", "", key), ` ${name}`);
}

function row(...buttons) {
  return element("div", "buttons", ...buttons);
}

function showTab() {
  section.hidden = location.hash !== "#review";
  document.getElementById("conversation").hidden = !section.hidden;
  for (const link of document.querySelectorAll("nav a[href^='#']")) {
    link.ariaCurrent = (link.hash === "#review") === section.hidden ? null : "page";
    link.blur();
  }
  if (!section.hidden) load();
}

document.addEventListener("keydown", (event) => {
  const key = event.key === " " ? "Space" : event.key;
  const pressesFocused = ["Enter", "Space"].includes(key) && event.target.closest("a, button, summary");
  const isOthers = pressesFocused || event.target.closest("form") || event.ctrlKey || event.metaKey || event.altKey;
  if (section.hidden || isOthers || !actions.has(key)) return;
  event.preventDefault();
  if (!event.repeat) actions.get(key)();
});
document.getElementById("login").addEventListener("submit", showTab);
window.addEventListener("hashchange", showTab);
showTab();
