// Adding a plate to the local list.

import { call } from "./api.js";
import { action, byId, toast } from "./dom.js";

export function startListing() {
  const form = byId("listing");
  form.onsubmit = action(async () => {
    const entry = Object.fromEntries(new FormData(form));
    await call("local-list", { ...entry, hours: Number(entry.hours) });
    form.reset();
    form.elements.user.value = entry.user;
    location.hash = "live";
    toast(`${entry.plate.toUpperCase()} is now on this unit’s list`);
  });
}
