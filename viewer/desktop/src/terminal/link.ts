// Connects the screen to a session's socket.
import { buildUrl } from "../api";
import { Socket } from "../socket";
import type { Screen, Size } from "./screen";

type Report = ({ type: "screen"; whole?: boolean } & Size) | { type: "ended"; outcome: string } | { type: "heartbeat" };

interface Listener {
  onStatus(connected: boolean): void;
  onScreen(): void;
  onEnded(outcome: string): void;
}

const acknowledgeBytes = 32 << 10;
const settleMs = 400;
const resizeMs = 40;
const cancel = "\x18";
const hideCursorAndFreeMouse = "\x1b[?25l\x1b[?1000l\x1b[?1002l\x1b[?1003l";
/** Holds drawing back, and clears the history, for a snapshot that brings its own. */
const clearForSnapshot = "\x1b[?2026h\x1b[?1049l\x1b[3J";

export class Link {
  private readonly socket: Socket;
  private readonly encoder = new TextEncoder();
  private offeredSize = "";
  /** Messages take effect in order, and a report waits for the output before it. */
  private handled = Promise.resolve();
  private connection = { drawn: 0 };
  private resizeTimer = 0;
  private settleTimer = 0;
  private historyIsStale = false;
  private scrolledUp = 0;
  /** Keys that were typed before the first connection. Later ones are not kept, as they would land on a screen unseen. */
  private keysBeforeConnect?: Uint8Array[] = [];

  constructor(
    id: string,
    private readonly screen: Screen,
    private readonly listener: Listener,
  ) {
    const { terminal } = screen;
    this.socket = new Socket({
      path: () => {
        const size = screen.fittingSize();
        this.offeredSize = JSON.stringify(size);
        return buildUrl(`/api/sessions/${id}/terminal`, { ...size });
      },
      onMessage: (data) => {
        const { connection } = this;
        const handle = () =>
          typeof data === "string" ? this.handleReport(JSON.parse(data)) : this.draw(new Uint8Array(data), connection);
        this.handled = this.handled.then(handle).catch(reportError);
      },
      onStatus: (connected) => {
        this.connection = { drawn: 0 };
        if (connected) for (const keys of this.keysBeforeConnect ?? []) this.socket.send(keys);
        this.keysBeforeConnect = undefined;
        this.offerSize();
        listener.onStatus(connected);
      },
    });
    // The host answers a program's queries. xterm.js would still acknowledge kitty pictures, once for each tab.
    terminal.onData((keys) => {
      if (!keys.startsWith("\x1b_G")) this.sendKeys(this.encoder.encode(keys));
    });
    terminal.onBinary((keys) => this.sendKeys(Uint8Array.from(keys, (char) => char.charCodeAt(0))));
    screen.onFitChange = () => {
      clearTimeout(this.resizeTimer);
      this.resizeTimer = setTimeout(() => this.offerSize(), resizeMs);
    };
  }

  reconnect() {
    this.socket.connect();
  }

  stop() {
    this.socket.stop();
  }

  private sendKeys(keys: Uint8Array) {
    const pieceBytes = 1 << 20;
    for (let at = 0; at < keys.length; at += pieceBytes) {
      const chunk = keys.subarray(at, at + pieceBytes);
      const isSent = this.socket.send(chunk);
      if (!isSent) this.keysBeforeConnect?.push(chunk);
    }
  }

  private offerSize() {
    const size = JSON.stringify(this.screen.fittingSize());
    if (size === this.offeredSize) return;
    const isSent = this.socket.send(size);
    if (isSent) this.offeredSize = size;
  }

  private draw(output: Uint8Array, connection: { drawn: number }) {
    this.screen.terminal.write(output, () => {
      connection.drawn += output.length;
      if (connection.drawn >= acknowledgeBytes && connection === this.connection) {
        this.socket.send(JSON.stringify(connection));
        connection.drawn = 0;
      }
      this.restoreScroll();
    });
  }

  private async handleReport(report: Report) {
    const { terminal } = this.screen;
    // A resize from within a write's callback would make xterm.js parse its queue twice.
    const written = (sequences: string) => new Promise<void>((done) => terminal.write(sequences, done));
    if (report.type === "ended") {
      this.socket.stop();
      await written(hideCursorAndFreeMouse);
      this.listener.onEnded(report.outcome);
    } else if (report.type === "screen") {
      await written(cancel);
      const { baseY, viewportY } = terminal.buffer.active;
      terminal.resize(report.cols, report.rows);
      if (report.whole) {
        this.scrolledUp = baseY - viewportY;
        terminal.write(clearForSnapshot);
      }
      this.historyIsStale = !report.whole;
      this.reloadHistorySoon();
      this.listener.onScreen();
    }
  }

  /** After a resize or a flood the page's history is not the host's, so it is fetched again once the output pauses. */
  private reloadHistorySoon() {
    clearTimeout(this.settleTimer);
    if (!this.historyIsStale) return;
    this.settleTimer = setTimeout(() => {
      if (this.screen.terminal.hasSelection()) this.reloadHistorySoon();
      else this.socket.send(JSON.stringify({ repaint: true }));
    }, settleMs);
  }

  /** restoreScroll waits for the end of the snapshot, which turns synchronized output off. */
  private restoreScroll() {
    const { terminal } = this.screen;
    if (!this.scrolledUp || terminal.modes.synchronizedOutputMode) return;
    terminal.scrollToLine(Math.max(0, terminal.buffer.active.baseY - this.scrolledUp));
    this.scrolledUp = 0;
  }
}
