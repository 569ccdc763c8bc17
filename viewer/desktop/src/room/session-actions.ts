import { type Session, call } from "../api";
import type { Icon } from "../dom";
import { showRoom } from "../here";
import { ask, confirmRisk } from "../widgets";
import { text } from "./fields";
import { inbox } from "./inbox";
import { share } from "./share";

interface Action {
  icon: Icon;
  label: string;
  pressed?: boolean;
  run(): Promise<unknown>;
}

export function actionsOn(session: Session): Action[] {
  const { id, title, pinned } = session;
  const path = `/sessions/${id}`;
  const always: Action[] = [
    { icon: "inbox", label: "Inbox", run: () => inbox(session) },
    { icon: "changes", label: "Changes", run: () => showRoom("changes", session.cwd) },
  ];
  if (!session.running) {
    const remove = () =>
      confirmRisk(`Remove ${title}?`, "Remove", "Its output, messages and uploads are deleted.", () =>
        call("DELETE", `/desktop${path}`),
      );
    return [
      ...always,
      { icon: "revive", label: "Revive", run: () => call("POST", `${path}/revive`) },
      { icon: "remove", label: "Remove", run: remove },
    ];
  }
  const rename = () => {
    const name = text("Name", title, { required: true });
    name.element.querySelector("input")?.select();
    return ask("Rename the session", "Rename", [name.element], () => call("PATCH", path, { name: name.read() }));
  };
  return [
    { icon: "rename", label: "Rename", run: rename },
    {
      icon: "pin",
      label: pinned ? "Unpin" : "Pin",
      pressed: pinned,
      run: () => call("PATCH", path, { pinned: !pinned }),
    },
    { icon: "share", label: "Share", pressed: session.lan || session.tunnel, run: () => share(session) },
    ...always,
    {
      icon: "kill",
      label: "Kill",
      run: () =>
        confirmRisk(`Kill ${title}?`, "Kill", `This ends ${session.command} and everything it started.`, () =>
          call("DELETE", path),
        ),
    },
  ];
}
