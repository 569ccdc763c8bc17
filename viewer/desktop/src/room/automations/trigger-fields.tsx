// The part of an automation's form that says when it runs.
import { useRef } from "preact/hooks";
import { formatTime } from "../../format";
import { scheduleQuery } from "../../store/queries";
import { useQuery } from "../../store/store";
import type { Trigger } from "../../store/types";
import { Checkbox, Chips, FieldRow, type Form, Input, Select } from "../../ui/fields";
import { ScheduleFields, type ScheduleValues, scheduleFromValues, scheduleValues } from "./schedule-fields";

const kindOptions = {
  schedule: "On a schedule",
  watch: "When files change",
  event: "On a session or git event",
  webhook: "When a webhook is called",
};
const reachOptions = { "": "This computer", lan: "This network", tunnel: "Anywhere, through a tunnel" };

const gitEvents =
  "commit checkout merge rebase cherry-pick reset fetch stash tag head-change branch-change remote-change tag-change stash-change";
const eventNames = ["notification", "cwd", "foreground", "exit", ...gitEvents.split(" ").map((name) => `git-${name}`)];

const browserTimezone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** splitGlobs splits at commas, but leaves a glob's {a,b} whole. */
const splitGlobs = (text: string) =>
  text
    .split(/,(?![^{]*\})/)
    .map((glob) => glob.trim())
    .filter(Boolean);

/** The form holds the fields of all kinds, so that none is lost while a person tries another kind. */
export const triggerValues = (trigger: Trigger = { kind: "schedule" }) => ({
  kind: trigger.kind,
  schedule: scheduleValues(trigger.schedule),
  timezone: trigger.schedule ? (trigger.timezone ?? "") : browserTimezone(),
  catchUp: trigger.catchUp ?? false,
  filter: trigger.filter ?? "",
  ignore: trigger.ignore?.join(", ") ?? "",
  recursive: trigger.recursive ?? true,
  events: trigger.events ?? ["git-commit"],
  share: trigger.share ?? "",
});

type Values = ReturnType<typeof triggerValues>;
type Props = { form: Form<Values> };

export function triggerFromValues(values: Values): Trigger {
  const { kind } = values;
  if (kind === "watch")
    return { kind, filter: values.filter || undefined, ignore: splitGlobs(values.ignore), recursive: values.recursive };
  if (kind === "event") return { kind, events: values.events };
  if (kind === "webhook") return { kind, share: values.share || undefined };
  return {
    kind,
    schedule: scheduleFromValues(values.schedule),
    timezone: values.timezone.trim() || undefined,
    catchUp: values.catchUp,
  };
}

/** Outlook puts the schedule into words. The last words stay until the next have loaded. */
function Outlook({ trigger }: { trigger: Trigger }) {
  const result = useQuery(scheduleQuery(trigger));
  const shown = useRef(result);
  if (result.data || result.error) shown.current = result;
  const { data, error } = shown.current;
  const nextTimes = data?.next.slice(0, 2).map(formatTime).join(", then ");
  return (
    <div class="outlook" role="status">
      {error && <span class="problem">{error}</span>}
      {data && (
        <>
          <b>{data.words}</b>
          <small>{nextTimes ? `Next on ${nextTimes}` : "It would never run."}</small>
        </>
      )}
    </div>
  );
}

function ScheduleTrigger({ form: { values, bind, update } }: Props) {
  // A stored schedule without a zone keeps its times until somebody gives new ones, which are meant in their zone.
  const needsTimezone = useRef(!values.timezone);
  function changeSchedule(schedule: ScheduleValues) {
    update({ schedule });
    if (needsTimezone.current && !values.timezone) update({ timezone: browserTimezone() });
    needsTimezone.current = false;
  }

  return (
    <>
      <ScheduleFields value={values.schedule} onChange={changeSchedule} />
      <Input
        label="Time zone"
        placeholder="The supervisor’s"
        suggestions={Intl.supportedValuesOf("timeZone")}
        {...bind("timezone")}
      />
      <Checkbox label="Catch up once after sleep or downtime" {...bind("catchUp")} />
      <Outlook trigger={triggerFromValues(values)} />
    </>
  );
}

function WatchTrigger({ form: { bind } }: Props) {
  return (
    <>
      <FieldRow>
        <Input label="Only files like" class="mono" placeholder="*.go" {...bind("filter")} />
        <Input label="But not" class="mono" placeholder="dist/**, *.tmp" {...bind("ignore")} />
      </FieldRow>
      <Checkbox label="In the folders below it too" {...bind("recursive")} />
    </>
  );
}

function WebhookTrigger({ form: { bind } }: Props) {
  return (
    <>
      <Select label="Reachable from" options={reachOptions} {...bind("share")} />
      <small>Its address is shown once it is saved.</small>
    </>
  );
}

export function TriggerFields({ form }: Props) {
  const { kind } = form.values;
  return (
    <>
      <Select label="When" options={kindOptions} {...form.bind("kind")} />
      {kind === "schedule" && <ScheduleTrigger form={form} />}
      {kind === "watch" && <WatchTrigger form={form} />}
      {kind === "event" && (
        <Chips label="Any of these, in the folder or below it" options={eventNames} {...form.bind("events")} />
      )}
      {kind === "webhook" && <WebhookTrigger form={form} />}
    </>
  );
}
