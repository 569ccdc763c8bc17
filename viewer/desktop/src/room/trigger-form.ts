import { fill, h } from "../dom";
import { paced } from "../events";
import { messageOf, moment } from "../words";
import { type Field, check, chips, group, number, row, select, text, variants } from "./fields";
import { type Clock, type Schedule, type Trigger, explain } from "./model";

const weekdays = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const gitEvents =
  "commit checkout merge rebase cherry-pick reset fetch stash tag head-change branch-change remote-change tag-change stash-change";
const events = ["notification", "cwd", "foreground", "exit", ...gitEvents.split(" ").map((name) => `git-${name}`)];

const clockText = ({ hour = 9, minute = 0 }: Partial<Clock>) =>
  [hour, minute].map((part) => String(part).padStart(2, "0")).join(":");
const listOf = (words: string) =>
  words
    .split(/,(?![^{]*\})/)
    .map((word) => word.trim())
    .filter(Boolean); // a glob's {a,b} stays whole

function clockOf(words: string): Clock {
  const [hour = NaN, minute = NaN] = words.split(":").map(Number);
  return { hour, minute };
}

function scheduleFields(old: Schedule) {
  const atTime = <T>(key?: string, days?: Field<T>) => {
    const time = text("At", clockText(old), { type: "time", required: true });
    return group([days?.element, time.element], () => ({
      ...clockOf(time.read()),
      ...(key && { [key]: days?.read() }),
    }));
  };
  const minute = () => number("At minute", old.minute ?? 0, 0, 59);
  const single = <T, U>(key: string, field: Field<T>, convert?: (value: T) => U) =>
    group([field.element], () => ({ [key]: convert?.(field.read()) ?? field.read() }));
  const everyNHours = () => {
    const [step, at] = [number("Hours between runs", Math.min(old.step ?? 2, 23), 1, 23), minute()];
    return group([row(step, at)], () => ({ step: step.read(), minute: at.read() }));
  };
  const times = () =>
    text("Times", old.times?.map(clockText).join(", ") ?? "09:00, 17:00", {
      required: true,
      pattern: String.raw`\s*\d\d?:\d\d(\s*,\s*\d\d?:\d\d)*\s*`,
    });
  return variants(
    "Repeat",
    {
      daily: ["Every day", atTime],
      weekdaysPreset: [
        "On weekdays or weekends",
        () =>
          atTime(
            "preset",
            select("Days", { weekdays: "Monday to Friday", weekends: "Saturday and Sunday" }, old.preset),
          ),
      ],
      weekly: [
        "On days of the week",
        () =>
          atTime(
            "daysOfWeek",
            chips("Days", [1, 2, 3, 4, 5, 6, 0], old.daysOfWeek ?? [1], (day) => weekdays[day] ?? ""),
          ),
      ],
      monthly: [
        "On days of the month",
        () =>
          atTime(
            "daysOfMonth",
            chips(
              "Days",
              Array.from({ length: 31 }, (_, i) => i + 1),
              old.daysOfMonth ?? [1],
            ),
          ),
      ],
      timesOfDay: ["Several times a day", () => single("times", times(), (words) => listOf(words).map(clockOf))],
      hourly: ["Every hour", () => single("minute", minute())],
      everyNHours: ["Every few hours", everyNHours],
      everyNMinutes: ["Every few minutes", () => single("step", number("Minutes between runs", old.step ?? 15, 1, 59))],
      cron: [
        "By a cron expression",
        () =>
          single(
            "expression",
            text("Expression", old.expression ?? "0 9 * * 1-5", { required: true, className: "mono" }),
          ),
      ],
    },
    old.kind,
  );
}

function scheduleTrigger(old: Trigger) {
  const schedule = scheduleFields(old.schedule ?? { kind: "daily" });
  const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zone = text("Time zone", old.schedule ? old.timezone : ownZone, {
    placeholder: "The supervisor’s",
    suggest: Promise.resolve(Intl.supportedValuesOf("timeZone")),
  });
  // A stored schedule without a zone keeps its times until somebody gives new ones, which are meant in their zone.
  const zoneInput = zone.element.querySelector("input");
  if (zoneInput && !zone.read())
    schedule.element.addEventListener("change", () => (zoneInput.value ||= ownZone), { once: true });
  const catchUp = check("Catch up once after sleep or downtime", old.catchUp);
  const outlook = h("div", { className: "outlook", role: "status" });
  const field = group([schedule.element, zone.element, catchUp.element, outlook], () => ({
    schedule: schedule.read() as Schedule,
    timezone: zone.read().trim() || undefined,
    catchUp: catchUp.read(),
  }));
  const foretell = paced(async () => {
    try {
      const { words, next } = await explain(field.read());
      fill(
        outlook,
        h("b", "", words),
        h("small", "", next.length ? `Next on ${next.slice(0, 2).map(moment).join(", then ")}` : "It would never run."),
      );
    } catch (error) {
      fill(outlook, h("span", "problem", messageOf(error)));
    }
  });
  for (const type of ["input", "change"]) field.element.addEventListener(type, () => setTimeout(foretell)); // once the fields have been swapped
  foretell();
  return field;
}

function watchTrigger(old: Trigger) {
  const filter = text("Only files like", old.filter, { placeholder: "*.go", className: "mono" });
  const ignore = text("But not", old.ignore?.join(", "), { placeholder: "dist/**, *.tmp", className: "mono" });
  const recursive = check("In the folders below it too", old.recursive ?? true);
  return group([row(filter, ignore), recursive.element], () => ({
    filter: filter.read() || undefined,
    ignore: listOf(ignore.read()),
    recursive: recursive.read(),
  }));
}

function eventTrigger(old: Trigger) {
  const chosen = chips("Any of these, in the folder or below it", events, old.events ?? ["git-commit"]);
  return group([chosen.element], () => ({ events: chosen.read() }));
}

function webhookTrigger(old: Trigger) {
  const share = select(
    "Reachable from",
    { "": "This computer", lan: "This network", tunnel: "Anywhere, through a tunnel" },
    old.share,
  );
  return group([share.element, h("small", "", "Its address is shown once it is saved.")], () => ({
    share: share.read() || undefined,
  }));
}

export const triggerFields = (old: Trigger = { kind: "schedule" }) =>
  variants(
    "When",
    {
      schedule: ["On a schedule", () => scheduleTrigger(old)],
      watch: ["When files change", () => watchTrigger(old)],
      event: ["On a session or git event", () => eventTrigger(old)],
      webhook: ["When a webhook is called", () => webhookTrigger(old)],
    },
    old.kind,
  );
