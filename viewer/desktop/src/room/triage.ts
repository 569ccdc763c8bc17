import { call } from "../api";
import { fill, h } from "../dom";
import { showRoom } from "../here";
import { button } from "../widgets";
import { moment } from "../words";
import { type Automation, type Run, listAutomations } from "./model";
import { changedFiles, runBadge, runLog } from "./runs";
import { type View, empty, folding, keepFresh, kept } from "./view";

export function triageView(view: View) {
  const list = h("div", "stack narrow");
  const articles = kept<HTMLElement>();
  const post = (path: string) => () => call("POST", path).then(refresh);
  const readAll = Object.assign(button("Mark all as read", post("/triage/mark-all-read")), { hidden: true });
  view.tools.append(readAll);
  view.body.append(list);

  const article = (automation: Automation, run: Run) =>
    h(
      "article",
      "panel stack",
      h(
        "div",
        "row",
        h("h3", "", automation.name),
        runBadge(run),
        h("small", "", moment(run.finishedAt ?? run.scheduledFor)),
        h("span", "spacer"),
        button("Its automation", () => showRoom("automations", automation.id), "bare"),
        button("Mark as read", post(`/automations/${automation.id}/runs/${run.runId}/read`)),
      ),
      h("p", "findings", run.findings),
      changedFiles(automation, run),
      folding("", ["Log"], async () => [await runLog(automation, run)]),
    );

  const refresh = keepFresh(
    view,
    listAutomations,
    ({ automations }) => {
      const unread = automations
        .flatMap((automation) => automation.runs.filter((run) => run.unread).map((run) => ({ automation, run })))
        .toSorted((a, b) => b.run.scheduledFor - a.run.scheduledFor);
      readAll.hidden = !unread.length;
      list.classList.toggle("narrow", unread.length > 0);
      fill(
        list,
        ...unread.map(({ automation, run }) => articles(run.runId, automation.name, () => article(automation, run))),
        !unread.length &&
          empty(
            "triage",
            "Nothing to read",
            "When an automation’s agent reports something, it waits here with the files that it changed.",
          ),
      );
    },
    ({ type }) => type === "automations",
  );
}
