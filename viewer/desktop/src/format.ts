// Paths, counts, times and errors as people read them.
import { signal } from "@preact/signals";
import { home } from "./facts";

export function shortenHome(path: string) {
  const isInHome = path === home || path.startsWith(`${home}/`);
  return isInHome ? `~${path.slice(home.length)}` : path;
}

export const expandHome = (path: string) => path.replace(/^~(?=\/|$)/, () => home);
export const formatCount = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const errorMessage = (error: unknown) => (error instanceof Error ? error.message : String(error));

const units = [
  { name: "d", seconds: 86400 },
  { name: "h", seconds: 3600 },
  { name: "min", seconds: 60 },
];

export function formatDuration(ms: number) {
  const seconds = Math.abs(ms) / 1000;
  const unit = units.find((candidate) => seconds >= candidate.seconds);
  if (unit) return `${Math.round(seconds / unit.seconds)} ${unit.name}`;
  return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
}

const clockTick = signal(0);
setInterval(() => clockTick.value++, 30_000);

/** A component that calls formatRelative renders again as time passes. */
export function formatRelative(time: number) {
  void clockTick.value;
  const ahead = time - Date.now();
  if (Math.abs(ahead) < 60_000) return ahead > 1000 ? "within a minute" : "just now";
  return ahead > 0 ? `in ${formatDuration(ahead)}` : `${formatDuration(ahead)} ago`;
}

export const formatTime = (time: number) =>
  new Date(time).toLocaleString([], {
    weekday: "short",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
