import type { ComponentChildren, VNode } from "preact";
import { automationsQuery, programsQuery, secretsQuery } from "../store/queries";
import { useQuery, write } from "../store/store";
import type { Program, Secret } from "../store/types";
import { Button, IconButton } from "../ui/button";
import { openDialog } from "../ui/dialogs";
import { confirmRisk } from "../ui/form-dialog";
import { Icon } from "../ui/icon";
import { Badge, Empty, Spacer } from "../ui/parts";
import { ProgramForm, SecretForm, programPath, secretPath } from "./secret-forms";
import { View } from "./view";

function NewSecretButton() {
  return (
    <Button class="primary" onClick={() => openDialog(<SecretForm />)}>
      <Icon name="plus" />
      New secret
    </Button>
  );
}

function Table({ headings, children }: { headings: string[]; children: ComponentChildren }) {
  return (
    <table>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th>{heading}</th>
          ))}
          <th aria-label="Actions" />
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

function Tags({ names }: { names: string[] }) {
  if (!names.length) return <span class="muted">None</span>;
  return (
    <div class="row wrap">
      {names.map((name) => (
        <span class="tag">{name}</span>
      ))}
    </div>
  );
}

interface RowActionsProps {
  name: string;
  path: string;
  form: VNode;
  lossOnDelete: string;
}

function RowActions({ name, path, form, lossOnDelete }: RowActionsProps) {
  const confirmDelete = () => confirmRisk(`Delete ${name}?`, "Delete", lossOnDelete, () => write("DELETE", path));
  return (
    <div class="row end">
      <IconButton icon="rename" label={`Change ${name}`} onClick={() => openDialog(form)} />
      <IconButton icon="remove" label={`Delete ${name}`} onClick={confirmDelete} />
    </div>
  );
}

/** users are the programs and automations that may ask for it. */
function SecretRow({ secret, users }: { secret: Secret; users: Program[] }) {
  const recipients = users.filter((user) => user.requestedSecrets.includes(secret.name));
  return (
    <tr>
      <td>
        <b>{secret.name}</b>
      </td>
      <td>
        <code>{secret.envVar}</code>
      </td>
      <td>{secret.hasValue ? <Badge kind="waiting" text="set" /> : <Badge kind="failed" text="missing" />}</td>
      <td>
        <Tags names={recipients.map(({ name }) => name)} />
      </td>
      <td>
        <RowActions
          name={secret.name}
          path={secretPath(secret.name)}
          form={<SecretForm secret={secret} />}
          lossOnDelete="Its value is erased, and no program or automation gets it any more."
        />
      </td>
    </tr>
  );
}

function ProgramRow({ program, secrets }: { program: Program; secrets: Secret[] }) {
  return (
    <tr>
      <td>
        <code>{program.name}</code>
      </td>
      <td>
        <Tags names={program.requestedSecrets} />
      </td>
      <td>
        <RowActions
          name={program.name}
          path={programPath(program.name)}
          form={<ProgramForm program={program} secrets={secrets} />}
          lossOnDelete="It no longer gets secrets. The secrets themselves stay."
        />
      </td>
    </tr>
  );
}

function SecretTables({ secrets, programs }: { secrets: Secret[]; programs: Program[] }) {
  const automations = useQuery(automationsQuery).data?.automations ?? [];
  if (!secrets.length && !programs.length) {
    return (
      <Empty
        icon="secrets"
        title="No secrets"
        text="Keep a key here, and only the programs and automations that you name will get it."
      >
        <NewSecretButton />
      </Empty>
    );
  }
  const users = [...programs, ...automations];
  return (
    <div class="stack narrow">
      <Table headings={["Name", "Variable", "Value", "Given to"]}>
        {secrets.map((secret) => (
          <SecretRow key={secret.name} secret={secret} users={users} />
        ))}
      </Table>
      <div class="row">
        <h2>Programs</h2>
        <Spacer />
        <Button onClick={() => openDialog(<ProgramForm secrets={secrets} />)}>Wire a program</Button>
      </div>
      {programs.length ? (
        <Table headings={["Program", "Secrets"]}>
          {programs.map((program) => (
            <ProgramRow key={program.name} program={program} secrets={secrets} />
          ))}
        </Table>
      ) : (
        <p class="muted">No program gets a secret yet.</p>
      )}
    </div>
  );
}

export function SecretsView() {
  const secrets = useQuery(secretsQuery);
  const programs = useQuery(programsQuery);
  return (
    <View tools={<NewSecretButton />} error={secrets.error ?? programs.error}>
      {secrets.data?.supported === false && (
        <Empty icon="secrets" title="No store for secrets" text="Run localterm secret list to see why." />
      )}
      {secrets.data?.supported && programs.data && (
        <SecretTables secrets={secrets.data.secrets} programs={programs.data.processes} />
      )}
    </View>
  );
}
