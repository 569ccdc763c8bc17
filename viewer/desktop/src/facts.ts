// What the supervisor writes into the page, so that it is there before the first request.

interface Facts {
  home: string;
  /** The host's table of character widths, in pairs: the distance from the last run's start, and the run's width. */
  widths: number[];
}

const facts: Facts = JSON.parse(document.getElementById("facts")?.textContent ?? "{}");
export const { home, widths } = facts;
