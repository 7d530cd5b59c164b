// Turns and verdicts as elements. Text goes in only as text nodes, so none is read as markup.

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

export function button(action, ...children) {
  const made = element("button", "", ...children);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

export function showTurn({ role, text }) {
  const speaker = element("div", "speaker", role === "assistant" ? "Agent" : "User");
  return element("li", "", speaker, element("div", "said", text));
}

export function showVerdict(verdict) {
  const headline = element(
    "div",
    "headline",
    element("span", "route", verdict.route),
    element("strong", "", reading(verdict.act, verdict.intent?.work_type)),
    element("span", "aside", confidences(verdict)),
  );
  const alternatives = verdict.alternatives.map(
    (other) => `${reading(other.act, other.work_type)} ${other.confidence.toFixed(2)}`,
  );
  const rows = {
    Asks: verdict.questions,
    Task: [verdict.task],
    Stages: [verdict.stages.join(" → ")],
    Constraints: verdict.constraints,
    Interrupts: [verdict.interrupts && "Halt the running work first."],
    Reasons: verdict.reasons,
    Alternatives: [alternatives.join(", ")],
  };
  const details = element("dl");
  for (const [name, values] of Object.entries(rows)) {
    const lines = values.filter(Boolean).map((value) => element("dd", "", value));
    if (lines.length) details.append(element("dt", "", name), ...lines);
  }
  const json = element("pre", "", JSON.stringify(verdict, null, 2));
  const whole = element("details", "", element("summary", "", "JSON"), json);
  return element("div", `verdict ${verdict.route}`, headline, details, whole);
}

/** A verdict that an earlier release stored has no `route_confidence`. */
function confidences({ route_confidence: route, confidence }) {
  const ofReading = `reading ${confidence.toFixed(2)}`;
  return `confidence: ${route == null ? "" : `route ${route.toFixed(2)}, `}${ofReading}`;
}

export function reading(act, workType) {
  return workType ? `${act}/${workType}` : act;
}
