// The part of an automation's form that says how a schedule repeats.
import type { ComponentChildren } from "preact";
import type { Clock, Schedule } from "../../store/types";
import { type Bound, Chips, FieldRow, Input, Select } from "../../ui/fields";

const weekdayNames = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const weekdaysFromMonday = [1, 2, 3, 4, 5, 6, 0];
const monthDays = Array.from({ length: 31 }, (_, index) => index + 1);
const presetOptions = { weekdays: "Monday to Friday", weekends: "Saturday and Sunday" };
const timesPattern = String.raw`\s*\d\d?:\d\d(\s*,\s*\d\d?:\d\d)*\s*`;

function formatClock({ hour = 9, minute = 0 }: Partial<Clock>) {
  return [hour, minute].map((part) => String(part).padStart(2, "0")).join(":");
}

function parseClock(text: string): Clock {
  const [hour = NaN, minute = NaN] = text.split(":").map(Number);
  return { hour, minute };
}

export const scheduleValues = (schedule: Schedule = { kind: "daily" }) => ({
  kind: schedule.kind,
  time: formatClock(schedule),
  preset: schedule.preset ?? "weekdays",
  daysOfWeek: schedule.daysOfWeek ?? [1],
  daysOfMonth: schedule.daysOfMonth ?? [1],
  times: schedule.times?.map(formatClock).join(", ") ?? "09:00, 17:00",
  minute: String(schedule.minute ?? 0),
  hourStep: String(Math.min(schedule.step ?? 2, 23)),
  minuteStep: String(schedule.step ?? 15),
  expression: schedule.expression ?? "0 9 * * 1-5",
});

export type ScheduleValues = ReturnType<typeof scheduleValues>;
type Bind = <K extends keyof ScheduleValues>(key: K) => Bound<ScheduleValues[K]>;

interface Kind {
  text: string;
  fields(bind: Bind): ComponentChildren;
  read(values: ScheduleValues): Omit<Schedule, "kind">;
}

const timeField = (bind: Bind) => <Input label="At" type="time" required {...bind("time")} />;
const minuteField = (bind: Bind) => (
  <Input label="At minute" type="number" required min={0} max={59} {...bind("minute")} />
);

const kinds: Record<string, Kind> = {
  daily: {
    text: "Every day",
    fields: timeField,
    read: ({ time }) => parseClock(time),
  },
  weekdaysPreset: {
    text: "On weekdays or weekends",
    fields: (bind) => (
      <>
        <Select label="Days" options={presetOptions} {...bind("preset")} />
        {timeField(bind)}
      </>
    ),
    read: ({ time, preset }) => ({ ...parseClock(time), preset }),
  },
  weekly: {
    text: "On days of the week",
    fields: (bind) => (
      <>
        <Chips
          label="Days"
          options={weekdaysFromMonday}
          textOf={(day) => weekdayNames[day] ?? ""}
          {...bind("daysOfWeek")}
        />
        {timeField(bind)}
      </>
    ),
    read: ({ time, daysOfWeek }) => ({ ...parseClock(time), daysOfWeek }),
  },
  monthly: {
    text: "On days of the month",
    fields: (bind) => (
      <>
        <Chips label="Days" options={monthDays} {...bind("daysOfMonth")} />
        {timeField(bind)}
      </>
    ),
    read: ({ time, daysOfMonth }) => ({ ...parseClock(time), daysOfMonth }),
  },
  timesOfDay: {
    text: "Several times a day",
    fields: (bind) => <Input label="Times" required pattern={timesPattern} {...bind("times")} />,
    read: ({ times }) => ({ times: times.split(",").map(parseClock) }),
  },
  hourly: {
    text: "Every hour",
    fields: minuteField,
    read: ({ minute }) => ({ minute: Number(minute) }),
  },
  everyNHours: {
    text: "Every few hours",
    fields: (bind) => (
      <FieldRow>
        <Input label="Hours between runs" type="number" required min={1} max={23} {...bind("hourStep")} />
        {minuteField(bind)}
      </FieldRow>
    ),
    read: ({ hourStep, minute }) => ({ step: Number(hourStep), minute: Number(minute) }),
  },
  everyNMinutes: {
    text: "Every few minutes",
    fields: (bind) => (
      <Input label="Minutes between runs" type="number" required min={1} max={59} {...bind("minuteStep")} />
    ),
    read: ({ minuteStep }) => ({ step: Number(minuteStep) }),
  },
  cron: {
    text: "By a cron expression",
    fields: (bind) => <Input label="Expression" required class="mono" {...bind("expression")} />,
    read: ({ expression }) => ({ expression }),
  },
};

const kindOptions = Object.fromEntries(Object.entries(kinds).map(([kind, { text }]) => [kind, text]));

export function scheduleFromValues(values: ScheduleValues): Schedule {
  return { kind: values.kind, ...kinds[values.kind]?.read(values) };
}

export function ScheduleFields({ value: values, onChange }: Bound<ScheduleValues>) {
  const bind: Bind = (key) => ({ value: values[key], onChange: (value) => onChange({ ...values, [key]: value }) });
  return (
    <>
      <Select label="Repeat" options={kindOptions} {...bind("kind")} />
      {kinds[values.kind]?.fields(bind)}
    </>
  );
}
