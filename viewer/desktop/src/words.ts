import { home } from "./dom";

export const shortPath = (path: string) =>
  path === home || path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
export const longPath = (path: string) => path.replace(/^~(?=\/|$)/, () => home);
export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export function duration(ms: number) {
  const seconds = Math.abs(ms) / 1000;
  for (const [unit, size] of [
    ["d", 86400],
    ["h", 3600],
    ["min", 60],
  ] as const) {
    if (seconds >= size) return `${Math.round(seconds / size)} ${unit}`;
  }
  return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
}

export function relative(time: number) {
  const ahead = time - Date.now();
  if (Math.abs(ahead) < 60_000) return ahead > 1000 ? "within a minute" : "just now";
  return ahead > 0 ? `in ${duration(ahead)}` : `${duration(ahead)} ago`;
}

export const moment = (time: number) =>
  new Date(time).toLocaleString([], {
    weekday: "short",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
