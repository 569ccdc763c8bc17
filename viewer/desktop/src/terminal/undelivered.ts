// The limits on keys that wait for a connection, and the words for those that never arrive.
import { showToast } from "../ui/toast";

export const holdMs = 30_000;
export const holdBytes = 256 << 10;

const notices = {
  stale: `What you typed was not delivered: there was no connection for over ${holdMs / 1000} s.`,
  tooMuch: `What you typed was not delivered: over ${holdBytes >> 10} KiB waited for a connection.`,
  gone: "What you typed was not delivered: the program that it was meant for is not there.",
  file: "A file that you pasted or dropped was not delivered: the page was reloaded first.",
  unknown: "Some of what you typed may not have been delivered. Look before you type it again.",
};

export type Loss = keyof typeof notices;

/** The notice stays until it is dismissed, since the person may have looked away. */
export function reportUndelivered(loss: Loss) {
  showToast(notices[loss], { isError: true, lifeMs: 0 });
}
