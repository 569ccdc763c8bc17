// Connects the screen to a session's socket.
import { buildUrl } from "../api";
import { Socket } from "../socket";
import { Outbox, type Ready, bytesOf } from "./outbox";
import type { Screen, Size } from "./screen";

type Report =
  | ({ type: "screen"; whole?: boolean } & Size)
  | { type: "ended"; outcome: string }
  | ({ type: "ready" } & Ready)
  | { type: "taken"; taken: number }
  | { type: "heartbeat" };

interface Listener {
  onStatus(connected: boolean): void;
  /** The screen is up to date, and keys get through. */
  onReady(): void;
  onEnded(outcome: string): void;
}

const acknowledgeBytes = 32 << 10;
const settleMs = 400;
const resizeMs = 40;
const cancel = "\x18";
const hideCursorAndFreeMouse = "\x1b[?25l\x1b[?1000l\x1b[?1002l\x1b[?1003l";
/** Holds drawing back, and clears the history, for a snapshot that brings its own. */
const clearForSnapshot = "\x1b[?2026h\x1b[?1049l\x1b[3J";

/** A report of the focus or the mouse is about this moment, and is never saved up. */
const isPointerReport = (keys: string) => ["I", "O", "M", "<"].some((start) => keys.startsWith(`\x1b[${start}`));

export class Link {
  readonly outbox: Outbox;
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

  constructor(
    id: string,
    private readonly screen: Screen,
    private readonly listener: Listener,
  ) {
    const { terminal } = screen;
    this.outbox = new Outbox(id, (keys) => this.socket.send(keys));
    this.socket = new Socket({
      path: () => {
        const size = screen.fittingSize();
        this.offeredSize = JSON.stringify(size);
        return buildUrl(`/api/sessions/${id}/terminal`, { ...size, typist: this.outbox.typist });
      },
      onMessage: (data) => {
        const { connection } = this;
        const handle = () =>
          typeof data === "string"
            ? this.handleReport(JSON.parse(data), connection)
            : this.draw(new Uint8Array(data), connection);
        this.handled = this.handled.then(handle).catch(reportError);
      },
      onStatus: (connected) => {
        this.connection = { drawn: 0 };
        this.outbox.pause();
        this.offerSize();
        listener.onStatus(connected);
      },
    });
    // The host answers a program's queries. xterm.js would still acknowledge kitty pictures, once for each tab.
    terminal.onData((keys) => {
      if (!keys.startsWith("\x1b_G")) this.sendKeys(keys, (text) => this.encoder.encode(text));
    });
    terminal.onBinary((keys) => this.sendKeys(keys, bytesOf));
    screen.onFitChange = () => {
      clearTimeout(this.resizeTimer);
      this.resizeTimer = setTimeout(() => this.offerSize(), resizeMs);
    };
  }

  reconnect() {
    this.connection = { drawn: 0 };
    this.outbox.pause();
    this.socket.connect();
  }

  stop() {
    this.socket.stop();
    this.outbox.close();
  }

  private sendKeys(keys: string, encode: (keys: string) => Uint8Array) {
    if (this.outbox.isConnected || !isPointerReport(keys)) this.outbox.add(encode(keys));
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

  private async handleReport(report: Report, connection: object) {
    const { terminal } = this.screen;
    // A resize from within a write's callback would make xterm.js parse its queue twice.
    const written = (sequences: string) => new Promise<void>((done) => terminal.write(sequences, done));
    if (report.type === "taken") {
      this.outbox.confirm(report.taken);
    } else if (report.type === "ready") {
      await written("");
      if (connection !== this.connection) return; // its count is out of date
      this.outbox.resume(report);
      this.listener.onReady();
    } else if (report.type === "ended") {
      this.stop();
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
