import { call } from "../api";
import { h, home } from "../dom";
import { here } from "../here";
import { ask } from "../widgets";
import { longPath, shortPath } from "../words";
import { check, chips, number, row, select, text } from "./fields";
import { type Automation, listSecrets } from "./model";
import { runnerFields } from "./runner-form";
import { triggerFields } from "./trigger-form";

/** editAutomation makes a new one if given none. It resolves to the id of what was saved. */
export async function editAutomation(old?: Automation) {
  const stored = await listSecrets().then(
    ({ secrets }) => secrets.map(({ name }) => name),
    () => old?.requestedSecrets ?? [],
  );
  const name = text("Name", old?.name, { required: true, maxLength: 120 });
  const cwd = text("Folder", shortPath(old?.cwd ?? here.session?.cwd ?? home), { required: true, className: "mono" });
  const [trigger, runner] = [triggerFields(old?.trigger), runnerFields(old?.runner)];
  const limit = number("Stop after (runs)", old?.limit.max, 1, 100_000, { ifEmpty: "Never" });
  const timeout = number("Time limit (seconds)", old?.timeoutMs ? old.timeoutMs / 1000 : undefined, 0.001, 2_592_000, {
    ifEmpty: "Default",
    step: "any",
  });
  const overlap = select(
    "If it is still running",
    { auto: "Queue, but skip a scheduled run", skip: "Skip the new run", queue: "Queue it" },
    old?.overlap,
  );
  const notify = select("Notify me", { never: "Never", failure: "On failure", always: "Always" }, old?.notify);
  const close = check("Close a shell run’s tab when it finishes", old?.closeOnFinish);
  const secrets = chips("Secrets that it gets", stored, old?.requestedSecrets);

  let id: string | undefined;
  async function save() {
    const [max, seconds] = [limit.read(), timeout.read()];
    const fields = {
      name: name.read(),
      cwd: longPath(cwd.read().trim()),
      trigger: trigger.read(),
      runner: runner.read(),
      limit: max ? { kind: "count", max } : { kind: "forever" },
      timeoutMs: seconds ? Math.round(seconds * 1000) : null,
      overlap: overlap.read(),
      notify: notify.read(),
      closeOnFinish: close.read(),
      requestedSecrets: secrets.read(),
    };
    // With what the form began from, the supervisor keeps whatever has been changed elsewhere since.
    const base = old && Object.fromEntries(Object.entries(old).filter(([key]) => key in fields));
    const reply = await call<{ automation: Automation }>(
      old ? "PATCH" : "POST",
      old ? `/automations/${old.id}` : "/automations",
      { ...fields, base },
    );
    id = reply.automation.id;
  }
  const options = [stored.length > 0 && secrets.element, row(limit, timeout), row(overlap, notify), close.element];
  const content = [row(name, cwd), h("div", "columns", trigger.element, h("div", "stack", runner.element, ...options))];
  await ask(old ? "Edit the automation" : "New automation", "Save", content, save, "wide");
  return id;
}
