// Any pass, opened from a list.

import { call, passPath } from "./api.js";
import { passCard } from "./card.js";
import { action, byId, element, showLayer, toast } from "./dom.js";
import { passRow } from "./pass.js";

const close = () => showLayer(byId("details"), null);

/** A row that opens its pass. `onJudged` gets the pass with its new verdict. */
export function openableRow(summary, onJudged = () => {}) {
  const onVerdict = (pass) => {
    close();
    toast("Verdict saved");
    onJudged(pass);
  };
  const open = async () => {
    const pass = await call(passPath(summary));
    const button = element("button", { name: "close", onclick: close }, "Close");
    showLayer(byId("details"), passCard(pass, { current: () => pass, buttons: [button], onVerdict }));
    button.focus();
  };
  return passRow(summary, action(open));
}

export function startDetails() {
  byId("details").onkeydown = (event) => event.key === "Escape" && close();
}
