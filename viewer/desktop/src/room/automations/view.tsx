import { useLayoutEffect, useRef } from "preact/hooks";
import { place, select } from "../../navigation";
import { automationsQuery } from "../../store/queries";
import { useQuery } from "../../store/store";
import type { Automation } from "../../store/types";
import { Button } from "../../ui/button";
import { openDialog } from "../../ui/dialogs";
import { Icon } from "../../ui/icon";
import { Badge, Empty, Warnings } from "../../ui/parts";
import { View } from "../view";
import { AutomationDetail, TriggerText } from "./detail";
import { AutomationForm } from "./form";
import { RunBadge } from "./run";

function NewAutomationButton() {
  const create = () => openDialog(<AutomationForm onSaved={(id) => select({ automation: id })} />);
  return (
    <Button class="primary" onClick={create}>
      <Icon name="plus" />
      New automation
    </Button>
  );
}

function StatusBadge({ automation }: { automation: Automation }) {
  const [lastRun] = automation.runs;
  if (lastRun?.status === "running") return <RunBadge run={lastRun} />;
  if (automation.problem) return <Badge kind="failed" text="cannot fire" />;
  if (!automation.enabled) return <Badge kind="exited" text="paused" />;
  if (automation.lifecycle === "finished") return <Badge kind="exited" text="finished" />;
  if (lastRun) return <RunBadge run={lastRun} />;
  return <Badge kind="exited" text="no runs" />;
}

function ListAndDetail({ automations }: { automations: Automation[] }) {
  const selected = automations.find(({ id }) => id === place.value?.automation) ?? automations[0];
  const list = useRef<HTMLDivElement>(null);
  const detail = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [selected?.id]);

  // In a narrow window the detail is below the list, and in a wide one it may have been scrolled away.
  function show(id: string) {
    select({ automation: id });
    requestAnimationFrame(() => detail.current?.firstElementChild?.scrollIntoView({ block: "start" }));
  }

  if (!selected) {
    return (
      <Empty
        icon="automations"
        title="No automations"
        text="Run a command or an agent on a schedule, when files change, on a git event or from a webhook."
      >
        <NewAutomationButton />
      </Empty>
    );
  }
  return (
    <div class="split">
      <div ref={list} class="list">
        {automations.map((automation) => (
          <button
            key={automation.id}
            class="item"
            aria-current={automation === selected}
            onClick={() => show(automation.id)}
          >
            <b>{automation.name}</b>
            <small>
              <TriggerText trigger={automation.trigger} />
            </small>
            <StatusBadge automation={automation} />
          </button>
        ))}
      </div>
      <div ref={detail} class="detail stack">
        <AutomationDetail key={selected.id} automation={selected} />
      </div>
    </div>
  );
}

export function AutomationsView() {
  const { data, error } = useQuery(automationsQuery);
  return (
    <View tools={<NewAutomationButton />} error={error}>
      <Warnings texts={data?.warnings} />
      {data && <ListAndDetail automations={data.automations} />}
    </View>
  );
}
