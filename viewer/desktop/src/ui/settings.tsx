// Controls that save at once, with no button. One whose value is refused says why, and shows the saved value again.
import { useLayoutEffect, useState } from "preact/hooks";
import { errorMessage } from "../format";
import { Checkbox, Input, type InputProps, Select } from "./fields";

interface Setting<T> {
  label: string;
  saved: T;
  onSave(value: T): unknown;
}

function useSetting<T>(saved: T) {
  const [value, setValue] = useState(saved);
  const [problem, setProblem] = useState("");
  useLayoutEffect(() => setValue(saved), [saved]);

  async function save(next: T, store: (value: T) => unknown) {
    setValue(next);
    setProblem("");
    try {
      await store(next);
    } catch (error) {
      setValue(saved);
      setProblem(`Not saved: ${errorMessage(error)}`);
    }
  }

  const refusal = problem && (
    <p class="problem refusal" role="alert">
      {problem}
    </p>
  );
  return { value, setValue, save, refusal };
}

export function CheckboxSetting({ saved, onSave, ...props }: Setting<boolean> & { hint?: string }) {
  const { value, save, refusal } = useSetting(saved);
  return (
    <>
      <Checkbox {...props} value={value} onChange={(next) => save(next, onSave)} />
      {refusal}
    </>
  );
}

export function SelectSetting({ saved, onSave, ...props }: Setting<string> & { options: Record<string, string> }) {
  const { value, save, refusal } = useSetting(saved);
  return (
    <>
      <Select {...props} value={value} onChange={(next) => save(next, onSave)} />
      {refusal}
    </>
  );
}

export function InputSetting({ saved, onSave, ...props }: Setting<string> & Omit<InputProps, "value" | "onChange">) {
  const { value, setValue, save, refusal } = useSetting(saved);

  function commit(input: HTMLInputElement) {
    const invalid = input.validationMessage;
    void save(input.value, (text) => (invalid ? Promise.reject(invalid) : onSave(text)));
  }

  return (
    <>
      <Input {...props} value={value} onChange={setValue} onCommit={commit} />
      {refusal}
    </>
  );
}
