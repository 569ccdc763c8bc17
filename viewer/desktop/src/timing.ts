export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * throttle runs work one call at a time, with a pause after each. Calls that come meanwhile are merged into one.
 * A call returns no promise: the runs may never end, and a button that awaited them would ignore clicks until then.
 */
export function throttle(work: () => Promise<unknown>, pauseMs = 200) {
  let isRunning = false;
  let isWanted = false;

  async function run() {
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await work().catch(() => {}); // a lost connection ends in a reset event, which calls again
      await sleep(pauseMs);
    }
    isRunning = false;
  }

  return () => {
    isWanted = true;
    if (!isRunning) void run();
  };
}
