// Unanswered alerts: which one has the screen, and the alarm.

import { passCard } from "./card.js";
import { byId, element, showLayer } from "./dom.js";
import { closeKeypad } from "./keypad.js";
import { hitsOf, kindOf } from "./pass.js";
import { soundAlarm } from "./sound.js";
import { count } from "./words.js";

// A finger already on its way down must not answer an alert that has only just appeared.
const SETTLING_MS = 700;

// Most urgent first.
let alerts = [];
let shown = null;
// Signatures of the alerts that were put aside. They come back on a reload.
let postponed = new Set();
let settling;

/** What the officer has been told. A revision that leaves this alone is no new alert. */
function signature(alert) {
  const hits = hitsOf(alert).map((hit) => [hit.plate, hit.kind, hit.list, hit.state]);
  return JSON.stringify([alert.id, alert.text, alert.retracted, alert.test && alert.revision, hits]);
}

export function showAlerts(newest) {
  const known = new Set(alerts.map(signature));
  alerts = newest;
  const due = alerts.filter((alert) => !postponed.has(signature(alert)));
  const same = shown && due.find((alert) => signature(alert) === signature(shown));
  const outranked = due.length > 0 && !known.has(signature(due[0]));
  present(same && !outranked ? same : (due[0] ?? null));
}

export function startAlerts() {
  byId("waiting").onclick = showNext;
}

const next = element("button", { name: "next", onclick: showNext });
const later = element("button", { name: "later", onclick: postpone }, "Later");

function showNext() {
  postponed = new Set();
  present(alerts[(alerts.indexOf(shown) + 1) % alerts.length]);
}

function postpone() {
  postponed = new Set(alerts.map(signature));
  present(null);
}

function present(alert) {
  const before = shown;
  shown = alert;
  Object.assign(byId("waiting"), { hidden: !alerts.length, textContent: count(alerts.length, "alert") });
  Object.assign(next, { hidden: alerts.length < 2, textContent: `${alerts.indexOf(alert) + 1} of ${alerts.length} ›` });
  if (JSON.stringify(alert) === JSON.stringify(before)) return;

  if (!alert || !before || signature(alert) !== signature(before)) {
    closeKeypad();
    byId("alert").classList.add("settling");
    clearTimeout(settling);
    settling = setTimeout(() => byId("alert").classList.remove("settling"), SETTLING_MS);
  }
  soundAlarm(alert && (hitsOf(alert)[0]?.past && !alert.retracted ? "past" : kindOf(alert)));
  showLayer(byId("alert"), alert && draw(alert));
}

function draw(alert) {
  const current = () => alerts.find((other) => signature(other) === signature(alert)) ?? alert;
  // The stream takes the alert away, on every screen alike.
  return passCard(alert, { current, buttons: [next, later], onVerdict: () => {} });
}
