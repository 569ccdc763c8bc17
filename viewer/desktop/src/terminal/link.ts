// Joins the screen to a session's socket.
import { address } from "../api";
import { Socket } from "../socket";
import type { Screen, Size } from "./screen";

type Report = ({ type: "screen"; whole?: boolean } & Size) | { type: "ended"; outcome: string } | { type: "heartbeat" };

interface Listener {
  status(connected: boolean): void;
  painted(): void;
  ended(outcome: string): void;
}

const acknowledgeBytes = 32 << 10;
const settleMs = 400;
const resizeMs = 40;
const cancel = "\x18";
const hideCursorAndFreeMouse = "\x1b[?25l\x1b[?1000l\x1b[?1002l\x1b[?1003l";
/** Holds drawing back, and clears the history, for a snapshot that brings its own. */
const startAfresh = "\x1b[?2026h\x1b[?1049l\x1b[3J";

export class Link {
  private readonly socket: Socket;
  private readonly encoder = new TextEncoder();
  private offered = "";
  /** Messages take effect in order, and a report waits for the output before it. */
  private handled = Promise.resolve();
  private connection = { drawn: 0 };
  private resizeTimer = 0;
  private settleTimer = 0;
  private historyIsStale = false;
  private scrolledUp = 0;
  /** Keys that were typed before the first connection. Later ones are not kept, as they would land on a screen unseen. */
  private early?: Uint8Array[] = [];

  constructor(
    id: string,
    private readonly screen: Screen,
    private readonly listener: Listener,
  ) {
    const { terminal } = screen;
    this.socket = new Socket({
      path: () => {
        const room = screen.room();
        this.offered = JSON.stringify(room);
        return address(`/api/sessions/${id}/terminal`, { ...room });
      },
      message: (data) => {
        const { connection } = this;
        const handle = () =>
          typeof data === "string" ? this.hear(JSON.parse(data)) : this.draw(new Uint8Array(data), connection);
        this.handled = this.handled.then(handle).catch(reportError);
      },
      status: (connected) => {
        this.connection = { drawn: 0 };
        if (connected) for (const keys of this.early ?? []) this.socket.send(keys);
        this.early = undefined;
        this.offerSize();
        listener.status(connected);
      },
    });
    // The host keeps queries from viewers. What is left is the receipts for pictures, which each tab would send.
    terminal.onData((keys) => keys.startsWith("\x1b_G") || this.type(this.encoder.encode(keys)));
    terminal.onBinary((keys) => this.type(Uint8Array.from(keys, (char) => char.charCodeAt(0))));
    screen.onRoom = () => {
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

  private type(keys: Uint8Array) {
    const piece = 1 << 20;
    for (let at = 0; at < keys.length; at += piece) {
      if (!this.socket.send(keys.subarray(at, at + piece))) this.early?.push(keys.subarray(at, at + piece));
    }
  }

  private offerSize() {
    const size = JSON.stringify(this.screen.room());
    if (size !== this.offered && this.socket.send(size)) this.offered = size;
  }

  private draw(output: Uint8Array, connection: { drawn: number }) {
    this.screen.terminal.write(output, () => {
      if ((connection.drawn += output.length) >= acknowledgeBytes && connection === this.connection) {
        this.socket.send(JSON.stringify(connection));
        connection.drawn = 0;
      }
      this.restoreScroll();
    });
  }

  private async hear(report: Report) {
    const { terminal } = this.screen;
    // A resize from within a write's callback would make xterm.js parse its queue twice.
    const written = (sequences: string) => new Promise<void>((done) => terminal.write(sequences, done));
    if (report.type === "ended") {
      this.socket.stop();
      await written(hideCursorAndFreeMouse);
      this.listener.ended(report.outcome);
    } else if (report.type === "screen") {
      await written(cancel);
      const { baseY, viewportY } = terminal.buffer.active;
      terminal.resize(report.cols, report.rows);
      if (report.whole) {
        this.scrolledUp = baseY - viewportY;
        terminal.write(startAfresh);
      }
      this.historyIsStale = !report.whole;
      this.mendHistorySoon();
      this.listener.painted();
    }
  }

  /** After a resize or a flood the page's history is not the host's, so it is fetched again when all is calm. */
  private mendHistorySoon() {
    clearTimeout(this.settleTimer);
    if (!this.historyIsStale) return;
    this.settleTimer = setTimeout(() => {
      if (this.screen.terminal.hasSelection()) this.mendHistorySoon();
      else this.socket.send(JSON.stringify({ repaint: true }));
    }, settleMs);
  }

  /** The snapshot's last sequences let drawing go on. */
  private restoreScroll() {
    const { terminal } = this.screen;
    if (!this.scrolledUp || terminal.modes.synchronizedOutputMode) return;
    terminal.scrollToLine(Math.max(0, terminal.buffer.active.baseY - this.scrolledUp));
    this.scrolledUp = 0;
  }
}
