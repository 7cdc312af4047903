// Searching and exporting the stored passes.

import { call, request } from "./api.js";
import { openableRow } from "./details.js";
import { action, byId, element, showItems, toast } from "./dom.js";
import { count, now } from "./words.js";

const form = byId("search");
const fields = form.elements;

// What "Show more" continues.
let search = null;

export function startHistory() {
  form.onsubmit = action(() => find(selection()));
  byId("more").onclick = action(() => find(search.selected, search.next));
  fields.when.onchange = () => {
    for (const label of form.querySelectorAll(".between")) label.hidden = fields.when.value !== "between";
  };
  for (const button of document.querySelectorAll("[data-export]")) {
    button.onclick = action(() => download(button.dataset.export));
  }
}

export function offerCameras(cameras) {
  const names = ["", ...cameras.map((camera) => camera.name)];
  showItems(fields.camera, names, (name) => element("option", { value: name }, name || "All"));
}

/** Results do not stay on a screen that the next shift will use, nor outlive their retention there. */
export function clearResults() {
  byId("results").replaceChildren();
  byId("found").textContent = "History";
  byId("more").hidden = true;
}

function selection() {
  const { plate, camera, user, purpose, when } = Object.fromEntries(new FormData(form));
  const [since, until] =
    when === "between"
      ? [fields.since, fields.until].map((field) => (field.value ? new Date(field.value) : null))
      : [when ? new Date(now() - when * 3600e3) : null, null];
  return { plate, camera, user, purpose, since, until, hits_only: fields.hits_only.checked };
}

async function find(selected, after = null) {
  const { passes, next } = await call("search", { ...selected, after });
  const results = byId("results");
  search = { selected, next };
  if (!after) results.replaceChildren();
  results.append(...passes.map(resultRow));
  const found = results.children.length;
  byId("found").textContent = next ? `The newest ${found}` : found ? count(found, "pass", "passes") : "Nothing found";
  byId("more").hidden = !next;
}

function resultRow(pass) {
  const row = openableRow(pass, (judged) => row.replaceWith(resultRow(judged)));
  return row;
}

async function download(format) {
  const response = await request("export", { ...selection(), format });
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  toast(`Exported ${name}`);
}
