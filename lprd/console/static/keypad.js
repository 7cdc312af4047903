// An on-screen keyboard, since a kiosk has no other.

import { byId, element, showLayer } from "./dom.js";

const ROWS = ["1234567890", "QWERTYUIOP", "ASDFGHJKL?", "ZXCVBNM*-"];

let cancel = null;

export const closeKeypad = () => cancel?.();

/** Resolves to the text typed, or to null if cancelled. */
export function askText({ title, value = "", accept = "Done", picture = null, suggestions = [] }) {
  closeKeypad();
  return new Promise((resolve) => {
    const input = element("input.plate", {
      value,
      ariaLabel: title,
      inputMode: "none",
      maxLength: 200,
      spellcheck: false,
    });
    const finish = (text) => {
      cancel = null;
      showLayer(byId("keypad"), null);
      resolve(text);
    };
    const type = (text, back = 0) => {
      const [start, end] = [input.selectionStart, input.selectionEnd];
      input.setRangeText(text, start === end ? Math.max(start - back, 0) : start, end, "end");
      input.focus();
    };
    const key = (label, onclick, style = "") => element(`button${style}`, { type: "button", onclick }, label);
    const onsubmit = (event) => {
      event.preventDefault();
      finish(input.value.trim());
    };
    cancel = () => finish(null);

    const form = element(
      "form",
      { onsubmit, onkeydown: (event) => event.key === "Escape" && closeKeypad() },
      element("div.entry", {}, picture, element("label", {}, title, input)),
      suggestions.length > 0 &&
        element(
          "div.row",
          {},
          suggestions.map((text) => key(text, () => finish(text))),
        ),
      element(
        "div.keys",
        {},
        [...ROWS.join("")].map((symbol) => key(symbol, () => type(symbol))),
        key("⌫", () => type("", 1)),
      ),
      element(
        "div.row",
        {},
        key("Cancel", closeKeypad),
        key("Clear", () => (input.value = "")),
        key("Space", () => type(" ")),
        element("button.primary", {}, accept),
      ),
    );
    showLayer(byId("keypad"), form);
    input.focus();
    input.setSelectionRange(value.length, value.length);
  });
}

export function offerKeypadOnTouch() {
  for (const input of document.querySelectorAll("input[data-keypad]")) {
    input.addEventListener("click", async (event) => {
      if (event.pointerType !== "touch") return;
      input.blur();
      const suggestions = [...(input.list?.options ?? [])].map((option) => option.value);
      const title = input.labels[0].textContent.trim();
      input.value = (await askText({ title, value: input.value, suggestions })) ?? input.value;
    });
  }
}
