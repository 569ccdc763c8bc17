import { programsQuery, secretsQuery } from "../store/queries";
import { write } from "../store/store";
import type { Program, Secret } from "../store/types";
import { Chips, FieldRow, Input, useForm } from "../ui/fields";
import { FormDialog } from "../ui/form-dialog";

export const secretPath = (name: string) => `/secrets/${encodeURIComponent(name)}`;
export const programPath = (name: string) => `/processes/${encodeURIComponent(name)}`;

/** Saving a new entry would replace the one of that name. */
function refuseTakenName(name: string, existing: { name: string }[]) {
  if (!name) throw new Error("The name is blank.");
  if (existing.some((entry) => entry.name === name))
    throw new Error(`There is one named ${name} already. Change that one, or choose another name.`);
}

/** SecretForm makes a new secret if it is given none. */
export function SecretForm({ secret }: { secret?: Secret }) {
  const { values, bind, hasChanges } = useForm(() => ({
    name: secret?.name ?? "",
    envVar: secret?.envVar ?? "",
    value: "",
  }));
  const isNew = !secret;

  async function save() {
    const name = values.name.trim();
    if (isNew) refuseTakenName(name, (await secretsQuery.load()).secrets);
    await write("PUT", secretPath(name), { envVar: values.envVar, value: values.value || undefined });
  }

  return (
    <FormDialog title={isNew ? "New secret" : "Change the secret"} verb="Save" hasChanges={hasChanges} onSubmit={save}>
      <FieldRow>
        <Input label="Name" required readOnly={!isNew} placeholder="weather-key" {...bind("name")} />
        <Input label="Variable" required class="mono" placeholder="WEATHER_KEY" {...bind("envVar")} />
      </FieldRow>
      <Input
        label="Value"
        type="password"
        required={isNew}
        placeholder={isNew ? "" : "Unchanged"}
        hint="It cannot be read back here."
        {...bind("value")}
      />
    </FormDialog>
  );
}

/** ProgramForm adds a program if it is given none. */
export function ProgramForm({ program, secrets }: { program?: Program; secrets: Secret[] }) {
  const secretNames = secrets.map(({ name }) => name);
  const { values, bind, hasChanges } = useForm(() => ({
    name: program?.name ?? "",
    requestedSecrets: program?.requestedSecrets.filter((name) => secretNames.includes(name)) ?? [],
  }));
  const isNew = !program;

  async function save() {
    const name = values.name.trim();
    if (isNew) refuseTakenName(name, (await programsQuery.load()).processes);
    await write("PUT", programPath(name), { requestedSecrets: values.requestedSecrets });
  }

  return (
    <FormDialog title="Wire a program" verb="Save" hasChanges={hasChanges} onSubmit={save}>
      <Input
        label="Program"
        required
        readOnly={!isNew}
        class="mono"
        hint="It gets the secrets when you run it in a session. The shell does not."
        {...bind("name")}
      />
      <Chips label="Secrets" options={secretNames} {...bind("requestedSecrets")} />
    </FormDialog>
  );
}
