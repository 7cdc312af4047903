// What a pass means, and its row in a list.

import { pictureAddress } from "./api.js";
import { element } from "./dom.js";
import { VERDICTS, moment, percent } from "./words.js";

/** Those raised come before those held back as repeats, and live ones before past ones. */
export function hitsOf(pass) {
  const hits = pass.retracted ? pass.withdrawn_hits : pass.hits;
  return hits.toSorted((one, other) => one.repeat - other.repeat || one.past - other.past);
}

/** "withdrawn", "exact", "possible" or "read". */
export const kindOf = (pass, hit = hitsOf(pass)[0]) => (pass.retracted ? "withdrawn" : (hit?.kind ?? "read"));

export const bestGuess = (pass) => pass.text ?? pass.candidates[0]?.text ?? "";

export function picture(pass, name) {
  const alt = name === "crop" ? "The plate" : "The vehicle";
  const onerror = (event) => event.target.replaceWith(element(`div.${name}.missing`, {}, "No picture"));
  return element(`img.${name}`, { loading: "lazy", src: pictureAddress(pass, name), alt, draggable: false, onerror });
}

export function passRow(pass, onclick) {
  const [hit] = hitsOf(pass);
  const kind = kindOf(pass);
  const verdict = pass.verdict && [VERDICTS[pass.verdict.kind], pass.verdict.kind === "misread" && pass.verdict.text];
  return element(
    `button.pass.${kind}`,
    { onclick },
    picture(pass, "crop"),
    pass.text ? element("span.plate", {}, pass.text) : element("span.plate.unsure", {}, "Unread"),
    element("span.when", {}, `${moment(pass.last_seen)} · ${pass.camera}`),
    element("span.why", {}, hit ? (hit.reason ?? hit.list) : pass.text && percent(pass.confidence)),
    element(
      "span.tags",
      {},
      verdict && element("span.tag.verdict", {}, verdict.filter(Boolean).join(": ")),
      hit && element(`span.tag.${kind}`, {}, kind),
    ),
  );
}
