// The strip along the bottom: cameras, lists, outputs and sound, with whatever is wrong first.

import { byId, element, showItems, toast } from "./dom.js";
import { isAudible } from "./sound.js";
import { count, duration } from "./words.js";

const TONES = ["bad", "warning", "good"];

export function showStates({ cameras, lists, outputs, warnings }) {
  const states = [
    ...warnings.map((text) => ({ tone: "bad", name: text })),
    cameraState(cameras),
    ...listStates(lists),
    ...outputs.map(outputState),
    { tone: isAudible() ? "good" : "bad", name: "Sound", note: isAudible() ? "on" : "blocked" },
  ];
  states.sort((one, other) => TONES.indexOf(one.tone) - TONES.indexOf(other.tone));
  showItems(byId("states"), states, ({ tone, name, note, error }) =>
    element(
      `button.state.${tone}`,
      { title: error ?? "", onclick: () => error && toast(`${name}: ${error}`, "bad") },
      element("b", {}, name),
      note,
    ),
  );
}

function cameraState(cameras) {
  const down = cameras.filter((camera) => camera.state !== "up");
  return {
    tone: down.length ? "bad" : "good",
    name: "Cameras",
    note: `${cameras.length - down.length} of ${cameras.length} up`,
    error: down.map((camera) => `${camera.name} is ${camera.state}`).join(", "),
  };
}

function listStates(lists) {
  const inUse = lists.filter((list) => list.entries || list.error || list.name !== "local");
  if (!inUse.length) return [{ tone: "warning", name: "No hotlist" }];
  return inUse.map(({ name, entries, age_seconds: age, stale, error }) => {
    const notes = [
      count(entries, "plate"),
      age !== null && `${duration(age)} old`,
      stale && "stale",
      error && "not updating",
    ];
    const tone = !entries ? "bad" : stale || error ? "warning" : "good";
    return { tone, name, note: notes.filter(Boolean).join(" · "), error };
  });
}

function outputState({ name, pending, healthy, error }) {
  const notes = [!healthy && "down", pending && `${pending.toLocaleString()} waiting`].filter(Boolean);
  return { tone: healthy ? "good" : "warning", name, note: notes.join(" · ") || "up to date", error };
}
