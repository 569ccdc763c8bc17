// What can be done to a session, from its card or from the palette.
import { openRoom } from "../../navigation";
import { write } from "../../store/store";
import type { Session } from "../../store/types";
import { openDialog } from "../../ui/dialogs";
import { Input, useForm } from "../../ui/fields";
import { FormDialog, confirmRisk } from "../../ui/form-dialog";
import type { IconName } from "../../ui/icon";
import { InboxDialog } from "./inbox";
import { ShareDialog } from "./share";

interface Action {
  icon: IconName;
  label: string;
  isOn?: boolean;
  run(): unknown;
}

function RenameForm({ session }: { session: Session }) {
  const { values, bind, hasChanges } = useForm(() => ({ name: session.title }));
  const save = () => write("PATCH", `/sessions/${session.id}`, { ...values, strict: true });
  return (
    <FormDialog title="Rename the session" verb="Rename" hasChanges={hasChanges} onSubmit={save}>
      <Input label="Name" required onFocus={(event) => event.currentTarget.select()} {...bind("name")} />
    </FormDialog>
  );
}

export function sessionActions(session: Session): Action[] {
  const { id, title, pinned } = session;
  const path = `/sessions/${id}`;
  const inbox: Action = { icon: "inbox", label: "Inbox", run: () => openDialog(<InboxDialog session={session} />) };
  const changes: Action = {
    icon: "changes",
    label: "Changes",
    run: () => openRoom("changes", { folder: session.cwd }),
  };

  if (!session.running) {
    const remove = () => write("DELETE", `/desktop${path}`);
    return [
      inbox,
      changes,
      { icon: "revive", label: "Revive", run: () => write("POST", `${path}/revive`) },
      {
        icon: "remove",
        label: "Remove",
        run: () => confirmRisk(`Remove ${title}?`, "Remove", "Its output, messages and uploads are deleted.", remove),
      },
    ];
  }

  const kill = () => write("DELETE", path);
  return [
    { icon: "rename", label: "Rename", run: () => openDialog(<RenameForm session={session} />) },
    {
      icon: "pin",
      label: pinned ? "Unpin" : "Pin",
      isOn: pinned,
      run: () => write("PATCH", path, { pinned: !pinned }),
    },
    {
      icon: "share",
      label: "Share",
      isOn: session.lan || session.tunnel,
      run: () => openDialog(<ShareDialog session={session} />),
    },
    inbox,
    changes,
    {
      icon: "kill",
      label: "Kill",
      run: () => confirmRisk(`Kill ${title}?`, "Kill", `This ends ${session.command} and everything it started.`, kill),
    },
  ];
}
