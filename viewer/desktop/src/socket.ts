const maxSilenceMs = 50_000; // three missed heartbeats
const maxRetryDelayMs = 3000;

interface Handlers {
  path(): string;
  onMessage(data: string | ArrayBuffer): void;
  onStatus?(isConnected: boolean): void;
}

/** A Socket is a websocket that reconnects until it is stopped. */
export class Socket {
  private socket?: WebSocket;
  private timer = 0;
  private failures = 0;
  private lastMessageAt = 0;
  private isStopped = false;

  constructor(private readonly handlers: Handlers) {
    document.addEventListener("visibilitychange", () => this.retryNow());
    addEventListener("online", () => this.retryNow());
    this.connect();
  }

  connect() {
    this.disconnect();
    this.isStopped = false;
    const socket = new WebSocket(location.origin.replace(/^http/, "ws") + this.handlers.path());
    socket.binaryType = "arraybuffer";
    this.socket = socket;
    this.lastMessageAt = Date.now();
    this.checkForSilence();

    // A socket that has been replaced may still have events under way.
    socket.addEventListener("open", () => {
      if (this.socket === socket) this.handlers.onStatus?.(true);
    });
    socket.addEventListener("close", () => {
      if (this.socket === socket) this.retryLater();
    });
    socket.addEventListener("message", (event) => {
      if (this.socket !== socket) return;
      this.lastMessageAt = Date.now();
      this.failures = 0;
      this.handlers.onMessage(event.data);
    });
  }

  /** send returns whether there was a connection. */
  send(data: string | Uint8Array) {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(data);
    return true;
  }

  stop() {
    this.disconnect();
    this.isStopped = true;
  }

  private disconnect() {
    clearTimeout(this.timer);
    this.socket?.close();
    this.socket = undefined;
  }

  private checkForSilence() {
    if (Date.now() - this.lastMessageAt > maxSilenceMs) this.retryLater();
    else this.timer = setTimeout(() => this.checkForSilence(), maxSilenceMs / 2);
  }

  private retryNow() {
    const isWaitingToRetry = !this.socket && !this.isStopped;
    if (isWaitingToRetry && !document.hidden) this.connect();
  }

  private retryLater() {
    this.disconnect();
    const delay = Math.min(100 * 1.6 ** this.failures, maxRetryDelayMs);
    this.failures++;
    this.timer = setTimeout(() => this.connect(), delay);
    this.handlers.onStatus?.(false);
  }
}
