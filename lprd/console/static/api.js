// Talking to the daemon.

const ANSWER_MS = 15000;
// The daemon sends its status every second.
const SILENCE_MS = 4000;

export async function request(path, body) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), ANSWER_MS);
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(address(path), { signal: patience.signal, ...post }).catch(() => null);
  clearTimeout(timer);
  if (!response) throw new Error("lprd did not answer");
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `lprd answered with status ${response.status}`);
}

export const call = async (path, body) => (await request(path, body)).json();

export const passPath = (pass) => `passes/${encodeURIComponent(pass.id)}`;

export const pictureAddress = (pass, name) => address(`${passPath(pass)}/${name}.jpg?revision=${pass.revision}`);

// Not relative: fetch refuses those on a page that was opened with a password in its address.
const address = (path) => `${location.origin}/api/${path}`;

/** Follows the stream for ever. Returns a function that opens it anew, to tell the daemon whether sound works. */
export function follow({ listeners, isAudible, onConnection }) {
  let source;
  let watchdog;

  function expectMore() {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => {
      onConnection(false);
      open();
    }, SILENCE_MS);
  }

  function open() {
    source?.close();
    source = new EventSource(address(`stream?sound=${isAudible() ? "on" : "blocked"}`));
    source.onerror = () => onConnection(false);
    source.addEventListener("status", () => {
      onConnection(true);
      expectMore();
    });
    for (const [name, listener] of Object.entries(listeners)) {
      source.addEventListener(name, (event) => listener(JSON.parse(event.data)));
    }
    expectMore();
  }

  open();
  return open;
}
