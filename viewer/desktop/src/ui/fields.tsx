// Form controls with their labels.
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";

export interface Bound<T> {
  value: T;
  onChange(value: T): void;
}

export interface Form<T> {
  values: T;
  hasChanges: boolean;
  update(change: Partial<T>): void;
  /** bind gives the properties that tie a field to one of the values. */
  bind<K extends keyof T>(key: K): Bound<T[K]>;
}

export function useForm<T extends object>(makeInitial: () => T): Form<T> {
  const [initial] = useState(makeInitial);
  const [values, setValues] = useState(initial);
  return {
    values,
    hasChanges: JSON.stringify(values) !== JSON.stringify(initial),
    update: (change) => setValues((old) => ({ ...old, ...change })),
    bind: (key) => ({ value: values[key], onChange: (value) => setValues((old) => ({ ...old, [key]: value })) }),
  };
}

export function FieldRow({ children }: { children: ComponentChildren }) {
  return <div class="fields">{children}</div>;
}

export function Labelled({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

interface TextProps extends Bound<string> {
  label: string;
  hint?: string;
  class?: string;
  placeholder?: string;
  required?: boolean;
}

export interface InputProps extends TextProps {
  type?: "text" | "password" | "time" | "number";
  readOnly?: boolean;
  pattern?: string;
  maxLength?: number;
  min?: number;
  max?: number;
  step?: number | "any";
  suggestions?: string[];
  onFocus?(event: { currentTarget: HTMLInputElement }): void;
  /** Called when the person has finished with the field: on Enter, or when it loses the focus. */
  onCommit?(input: HTMLInputElement): void;
}

export function Input({ label, hint, type = "text", suggestions, onChange, onCommit, ...attributes }: InputProps) {
  const listId = useId();
  return (
    <Labelled label={label} hint={hint}>
      <input
        {...attributes}
        type={type as "text"}
        aria-label={label}
        list={suggestions && listId}
        spellcheck={false}
        autocomplete="off"
        onInput={(event) => onChange(event.currentTarget.value)}
        onChange={(event) => onCommit?.(event.currentTarget)}
      />
      {suggestions && <Suggestions id={listId} values={suggestions} />}
    </Labelled>
  );
}

export function Suggestions({ id, values }: { id: string; values: string[] }) {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}

export function TextArea({ label, hint, onChange, ...attributes }: TextProps & { rows: number }) {
  return (
    <Labelled label={label} hint={hint}>
      <textarea
        {...attributes}
        aria-label={label}
        spellcheck={false}
        autocomplete="off"
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </Labelled>
  );
}

/** options has the text for each value. */
export function Select({
  label,
  options,
  value,
  onChange,
}: Bound<string> & { label: string; options: Record<string, string> }) {
  return (
    <Labelled label={label}>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        <Options options={options} />
      </select>
    </Labelled>
  );
}

export function Options({ options }: { options: Record<string, string> }) {
  return Object.entries(options).map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));
}

export function Checkbox({ label, hint, value, onChange }: Bound<boolean> & { label: string; hint?: string }) {
  return (
    <label class="check">
      <input
        type="checkbox"
        aria-label={label}
        checked={value}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

interface ChipsProps<T> extends Bound<T[]> {
  label: string;
  options: T[];
  textOf?(option: T): string;
}

/** Chips lets a person choose any number of options. Those that stay chosen keep their order. */
export function Chips<T extends string | number>({ label, options, textOf = String, value, onChange }: ChipsProps<T>) {
  function toggle(option: T) {
    onChange(value.includes(option) ? value.filter((chosen) => chosen !== option) : [...value, option]);
  }
  return (
    <fieldset class="chips">
      <legend>{label}</legend>
      {options.map((option) => (
        <label key={option}>
          <input
            type="checkbox"
            aria-label={textOf(option)}
            checked={value.includes(option)}
            onChange={() => toggle(option)}
          />
          {textOf(option)}
        </label>
      ))}
    </fieldset>
  );
}
