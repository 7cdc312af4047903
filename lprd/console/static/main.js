// Joins the stream to the views.

import { showAlerts, startAlerts } from "./alerts.js";
import { call, follow } from "./api.js";
import { showCameras, startCameras } from "./cameras.js";
import { refreshAges } from "./card.js";
import { openableRow, startDetails } from "./details.js";
import { action, byId, showItems } from "./dom.js";
import { clearResults, offerCameras, startHistory } from "./history.js";
import { offerKeypadOnTouch } from "./keypad.js";
import { startListing } from "./listing.js";
import { isAudible, soundOnce, watchSound } from "./sound.js";
import { showStates } from "./states.js";
import { moment, now, setDaemonTime } from "./words.js";

let page = null;

function showStatus(status) {
  // The daemon was upgraded under a page that nobody will reload.
  if (status.page !== (page ??= status.page)) location.reload();
  setDaemonTime(status.time);
  document.title = `${status.unit} · lprd`;
  byId("unit").textContent = status.unit;
  byId("clock").textContent = moment(now());
  byId("blocked").hidden = isAudible();
  showCameras(status.cameras);
  offerCameras(status.cameras);
  showStates(status);
  refreshAges();
}

function showConnection(connected) {
  if (!connected && byId("lost").hidden) {
    byId("lost-since").textContent = `Trying again since ${moment(now())}.`;
    soundOnce("lost");
  }
  byId("lost").hidden = connected;
}

function showView() {
  const links = [...document.querySelectorAll("nav a")];
  const chosen = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === chosen ? "page" : null;
    byId(link.hash.slice(1)).hidden = link !== chosen;
  }
  clearResults();
}

function setDim(dim) {
  localStorage.dim = byId("dim").ariaPressed = document.documentElement.classList.toggle("dim", dim);
}

addEventListener("hashchange", showView);
showView();
setDim(localStorage.dim === "true");
byId("dim").onclick = () => setDim(localStorage.dim !== "true");
byId("test-alert").onclick = action(() => call("test-alert", {}));
startAlerts();
startDetails();
startHistory();
startListing();
offerKeypadOnTouch();
startCameras();

const reopen = follow({
  isAudible,
  onConnection: showConnection,
  listeners: {
    status: showStatus,
    alerts: showAlerts,
    reads: (passes) => showItems(byId("reads"), passes, (pass) => openableRow(pass)),
  },
});
watchSound(reopen);
