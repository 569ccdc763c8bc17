// The socket that brings frames. It reconnects for as long as the page is open.

/** The server says something at least every 5 s. A phone that was locked may never hear the socket close. */
const SILENCE_MS = 12_000;
const WAKE_SILENCE_MS = 6000;
const MAX_DELAY_MS = 4000;
const GONE_DELAY_MS = 15_000;

/**
 * @param {(frame: Frame) => void} onFrame
 * @param {(state: "online" | "offline" | "gone") => void} onState "gone" if the server no longer knows the link
 * @returns {(request: object) => void} sends what is to hold for as long as the socket does
 */
export function connect(onFrame, onState) {
  /** @type {WebSocket | undefined} */
  let socket;
  let listening = new AbortController();
  let timer = 0;
  let failures = 0;
  let heardAt = 0;
  let gone = false;

  /**
   * @param {() => void} step
   * @param {number} ms
   */
  function next(step, ms) {
    clearTimeout(timer);
    timer = setTimeout(step, ms);
  }

  function close() {
    listening.abort();
    socket?.close();
    socket = undefined;
  }

  function open() {
    close();
    listening = new AbortController();
    socket = new WebSocket(`${location.origin.replace("http", "ws")}${location.pathname}/socket`);
    socket.addEventListener("message", hear, { signal: listening.signal });
    socket.addEventListener("close", lose, { signal: listening.signal });
    next(lose, SILENCE_MS);
  }

  /** @param {MessageEvent<string>} event */
  function hear(event) {
    if (!heardAt) onState("online");
    [failures, heardAt, gone] = [0, Date.now(), false];
    next(lose, SILENCE_MS);
    onFrame(JSON.parse(event.data));
  }

  function lose() {
    close();
    heardAt = 0;
    onState(gone ? "gone" : "offline");
    next(open, gone ? GONE_DELAY_MS : Math.min(250 * 2 ** failures++, MAX_DELAY_MS));
    void askWhy();
  }

  // A refused socket does not say why.
  async function askWhy() {
    const reply = await fetch(location.pathname, { method: "HEAD" }).catch(() => undefined);
    if (!reply || heardAt) return;
    gone = reply.status === 404;
    onState(gone ? "gone" : "offline");
  }

  function wake() {
    if (document.hidden || Date.now() - heardAt < WAKE_SILENCE_MS) return;
    if (heardAt) onState("offline");
    [failures, heardAt] = [0, 0];
    open();
  }

  document.addEventListener("visibilitychange", wake);
  addEventListener("online", wake);
  addEventListener("offline", lose);
  // A page that the browser keeps for its Back button has left all the same.
  addEventListener("pagehide", close);
  addEventListener("pageshow", (event) => event.persisted && lose());
  open();
  return (request) => socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(request));
}
