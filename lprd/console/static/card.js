// A pass on the whole screen, with what a person needs to check it, and the verdict buttons.

import { call, passPath } from "./api.js";
import { action, element } from "./dom.js";
import { askText } from "./keypad.js";
import { bestGuess, hitsOf, kindOf, picture } from "./pass.js";
import { VERDICTS, ago, duration, moment, percent } from "./words.js";

const HEADINGS = {
  exact: ["Exact match", "Check the plate and the vehicle before acting"],
  possible: ["Possible match", "Not certain: compare every character"],
  withdrawn: ["Alert withdrawn", "On a better look it no longer matches. Do not act on it"],
  read: ["Plate read", "No hotlist match"],
};

/** `current()` gives the pass's newest revision that looks the same; `buttons` go in the heading. */
export function passCard(pass, { current, buttons, onVerdict }, hit = hitsOf(pass)[0]) {
  const kind = kindOf(pass, hit);
  const showHit = (other) => card.replaceWith(passCard(current(), { current, buttons, onVerdict }, other));
  const card = element(
    `article.card.${kind}`,
    {},
    element("div.heading", {}, heading(pass, kind, hit), buttons),
    element("div.evidence", {}, picture(pass, "crop"), scene(pass)),
    element("div.facts", {}, plates(pass, hit), cautions(pass, hit), facts(pass, hit), otherHits(pass, hit, showHit)),
    element("div.verdicts", {}, verdictButtons(current, hit, onVerdict)),
  );
  return card;
}

export function refreshAges() {
  for (const node of document.querySelectorAll("time.age")) node.textContent = ago(node.dateTime);
}

function heading(pass, kind, hit) {
  const [title, advice] = pass.test ? ["Test alert", "You should hear the alarm now"] : HEADINGS[kind];
  const notes = [hit?.past && "Seen earlier", pass.type === "correction" && "Corrected", hit?.repeat && "Repeat"];
  return element(
    "div",
    {},
    element(
      "h1",
      {},
      title,
      notes.filter(Boolean).map((note) => element("span.note", {}, note)),
    ),
    element("p", {}, advice),
  );
}

function scene(pass) {
  const [x, y, width, height] = pass.box;
  const [frameWidth, frameHeight] = pass.frame_size;
  const mark = element("div.mark");
  Object.assign(mark.style, {
    left: `${(100 * x) / frameWidth}%`,
    top: `${(100 * y) / frameHeight}%`,
    width: `${(100 * width) / frameWidth}%`,
    height: `${(100 * height) / frameHeight}%`,
  });
  const fitted = element("div", {}, picture(pass, "frame"), mark);
  fitted.style.setProperty("--shape", frameWidth / frameHeight);
  return element("div.scene", {}, !pass.test && fitted);
}

function plates(pass, hit) {
  const line = (style, label, note, content) => {
    const plate = element("div.plate", {}, content);
    plate.style.setProperty("--length", Math.max(plate.textContent.length, 7));
    return element(`div.${style}`, {}, element("span", {}, label, element("small", {}, note)), plate);
  };
  const symbols = (text) =>
    [...text].map((symbol, at) => element(hit.differing.includes(at) ? "mark" : "span", {}, symbol));
  return element(
    "div.plates",
    {},
    hit && line("listed", "Listed", hit.state, symbols(hit.plate)),
    line(pass.text ? "seen" : "seen.unsure", pass.text ? "Read" : "Unsure", percent(pass.confidence), bestGuess(pass)),
  );
}

function cautions(pass, hit) {
  const texts = [
    hit?.check_state && `Check that the plate is from ${hit.state}${hit.out_of_state ? " (out of state)" : ""}`,
    hit?.stale && "The list is stale: the entry may have been cleared",
    hit?.past && "Listed after it passed: the vehicle may be long gone",
    pass.corrected_from && `Corrected to a known plate from ${pass.corrected_from}`,
    pass.clock === "unsynchronised" && "The clock was not synchronised: the time may be wrong",
  ].filter(Boolean);
  return (
    !pass.retracted &&
    element(
      "ul.cautions",
      {},
      texts.map((text) => element("li", {}, text)),
    )
  );
}

function facts(pass, hit) {
  const { position, verdict } = pass;
  const age = hit?.list_age_seconds == null ? "" : `, ${duration(hit.list_age_seconds)} old`;
  const rows = [
    ["Reason", hit?.reason && element("b", {}, hit.reason)],
    ["Vehicle", hit?.vehicle && element("b", {}, hit.vehicle)],
    ["Priority", hit?.priority],
    ["List", hit && hit.list + age],
    ["Seen", [`${moment(pass.last_seen)}, `, element("time.age", { dateTime: pass.last_seen }, ago(pass.last_seen))]],
    ["Camera", pass.direction === "still" ? pass.camera : `${pass.camera}, ${pass.direction}`],
    ["Position", position && `${position.latitude.toFixed(5)}, ${position.longitude.toFixed(5)}`],
    ["Verdict", verdict && [VERDICTS[verdict.kind], verdict.text, `by ${verdict.user}`].filter(Boolean).join(" ")],
    ...Object.entries(hit?.details ?? {}),
  ].filter(([, value]) => value);
  return element(
    "dl",
    {},
    rows.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}

function otherHits(pass, shown, showHit) {
  const others = hitsOf(pass).filter((hit) => JSON.stringify(hit) !== JSON.stringify(shown));
  const label = (hit) =>
    ["Also", hit.kind, hit.plate, hit.state, `· ${hit.reason ?? hit.list}`].filter(Boolean).join(" ");
  return element(
    "div.others",
    {},
    others.map((hit) => element("button", { onclick: () => showHit(hit) }, label(hit))),
  );
}

function verdictButtons(current, hit, onVerdict) {
  const pass = current();
  const send = async (verdict, text = "") =>
    onVerdict(await call(`${passPath(pass)}/verdict`, { verdict, text, revision: current().revision }));
  const button = (verdict, label, hint, give = () => send(verdict)) =>
    element("button", { name: verdict, onclick: action(give) }, label, element("small", {}, hint));
  const misread = button("misread", VERDICTS.misread, "Type the right plate", async () => {
    const title = "What does the plate say? Leave it empty if you cannot tell";
    const text = await askText({ title, value: bestGuess(pass), accept: "Save", picture: picture(pass, "crop") });
    if (text === null) return;
    // A possible match can be false although the read is right.
    if (text.toUpperCase() === pass.text && (hit?.kind ?? "exact") === "exact" && !pass.retracted) {
      throw new Error("That is what lprd read. Change it, or choose another verdict");
    }
    await send("misread", text);
  });
  // Confirming a possible match says that the vehicle bears the listed plate, whatever was read.
  const listed = hit?.kind === "possible" && !/[?*]/.test(hit.plate) ? hit.plate : "";

  if (pass.test) return [button("dismissed", "End the test", "Nothing is stored or sent")];
  if (pass.retracted) return [button("dismissed", "Understood", "Close this alert"), misread];
  if (!hit) return [pass.text && button("confirmed", VERDICTS.confirmed, "The read is right"), misread];
  return [
    button("confirmed", VERDICTS.confirmed, "It is the listed plate", () => send("confirmed", listed)),
    misread,
    button("other_state", VERDICTS.other_state, "Same number, not this car", () => send("other_state", listed)),
    button("dismissed", VERDICTS.dismissed, "No action"),
  ];
}
