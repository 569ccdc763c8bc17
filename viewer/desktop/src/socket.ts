const silenceMs = 50_000; // three missed heartbeats

interface Handlers {
  path(): string;
  message(data: string | ArrayBuffer): void;
  status?(connected: boolean): void;
}

/** A Socket is a websocket that connects again for as long as it takes. */
export class Socket {
  private socket?: WebSocket;
  private timer = 0;
  private failures = 0;
  private stopped = false;

  constructor(private readonly handlers: Handlers) {
    const hurry = () => !this.socket && !this.stopped && !document.hidden && this.connect();
    document.addEventListener("visibilitychange", hurry);
    addEventListener("online", hurry);
    this.connect();
  }

  connect() {
    this.stop();
    this.stopped = false;
    const socket = (this.socket = new WebSocket(location.origin.replace(/^http/, "ws") + this.handlers.path()));
    socket.binaryType = "arraybuffer";
    let heardAt = Date.now();
    const watch = () => {
      this.timer = setTimeout(() => (Date.now() - heardAt > silenceMs ? this.retry() : watch()), silenceMs / 2);
    };
    watch();
    const whileCurrent =
      <E>(handle: (event: E) => void) =>
      (event: E) =>
        this.socket === socket && handle(event);
    socket.addEventListener(
      "open",
      whileCurrent(() => this.handlers.status?.(true)),
    );
    socket.addEventListener(
      "close",
      whileCurrent(() => this.retry()),
    );
    socket.addEventListener(
      "message",
      whileCurrent((event: MessageEvent) => {
        heardAt = Date.now();
        this.failures = 0;
        this.handlers.message(event.data);
      }),
    );
  }

  /** send says whether there was a connection. */
  send(data: string | Uint8Array) {
    const open = this.socket?.readyState === WebSocket.OPEN;
    if (open) this.socket?.send(data);
    return open;
  }

  stop() {
    clearTimeout(this.timer);
    this.socket?.close();
    this.socket = undefined;
    this.stopped = true;
  }

  private retry() {
    this.stop();
    this.stopped = false;
    this.timer = setTimeout(() => this.connect(), Math.min(100 * 1.6 ** this.failures++, 3000));
    this.handlers.status?.(false);
  }
}
