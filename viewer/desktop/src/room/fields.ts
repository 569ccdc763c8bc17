// Form controls. Each is an element with a way to read it.
import { type Child, fill, h } from "../dom";

export interface Field<T> {
  element: HTMLElement;
  read(): T;
}

export const labelled = (label: string, control: HTMLElement, hint?: string) =>
  h("label", "field", h("span", "", label), Object.assign(control, { ariaLabel: label }), hint && h("small", "", hint));

export const row = (...fields: ({ element: HTMLElement } | false)[]) =>
  h("div", "fields", ...fields.map((field) => field && field.element));

type Options = Partial<
  Pick<
    HTMLInputElement,
    "required" | "placeholder" | "type" | "pattern" | "maxLength" | "readOnly" | "className" | "autocomplete"
  >
> & {
  hint?: string;
  lines?: number;
  suggest?: Promise<string[]>;
};

let lists = 0;

export function text(label: string, value = "", { hint, lines, suggest, ...properties }: Options = {}): Field<string> {
  const control = lines ? h("textarea", { rows: lines }) : h("input", { type: "text" });
  Object.assign(control, { spellcheck: false, autocomplete: "off", ...properties, value });
  const element = labelled(label, control, hint);
  void suggest?.then(
    (values) => {
      control.setAttribute("list", `list-${++lists}`);
      return element.append(
        h("datalist", { id: `list-${lists}` }, ...values.map((suggestion) => h("option", { value: suggestion }))),
      );
    },
    () => {},
  ); // it can still be typed
  return { element, read: () => control.value };
}

/** An empty one reads as undefined. */
export function number(
  label: string,
  value: number | undefined,
  min: number,
  max: number,
  { ifEmpty = "", step = "1" } = {},
): Field<number | undefined> {
  const control = h("input", {
    type: "number",
    min: String(min),
    max: String(max),
    step,
    value: String(value ?? ""),
    required: !ifEmpty,
    placeholder: ifEmpty,
  });
  return { element: labelled(label, control), read: () => (control.value === "" ? undefined : control.valueAsNumber) };
}

export function select(label: string, choices: Record<string, string>, value?: string): Field<string> {
  const control = h(
    "select",
    "",
    ...Object.entries(choices).map(([key, words]) => h("option", { value: key, selected: key === value }, words)),
  );
  return { element: labelled(label, control), read: () => control.value };
}

export function check(label: string, checked = false, hint?: string): Field<boolean> {
  const control = h("input", { type: "checkbox", checked, ariaLabel: label });
  return {
    element: h("label", "check", control, h("span", "", label, hint && h("small", "", hint))),
    read: () => control.checked,
  };
}

/** chips is any number of choices. Those that stay chosen keep their order. */
export function chips<T extends string | number>(
  label: string,
  choices: T[],
  chosen: T[] = [],
  wordsOf: (choice: T) => string = String,
): Field<T[]> {
  const boxes = new Map(
    choices.map((choice) => [
      choice,
      h("input", { type: "checkbox", checked: chosen.includes(choice), ariaLabel: wordsOf(choice) }),
    ]),
  );
  const element = h(
    "fieldset",
    "chips",
    h("legend", "", label),
    ...[...boxes].map(([choice, box]) => h("label", "", box, wordsOf(choice))),
  );
  return { element, read: () => [...new Set([...chosen, ...choices])].filter((choice) => boxes.get(choice)?.checked) };
}

export const group = <T>(children: Child[], read: () => T): Field<T> => ({
  element: h("div", "stack", ...children),
  read,
});

/** variants is a choice of kind, and below it that kind's own fields. It reads as {kind, ...fields}. */
export function variants(
  label: string,
  kinds: Record<string, [words: string, make: () => Field<object>]>,
  initial?: string,
): Field<object> {
  const choice = select(
    label,
    Object.fromEntries(Object.entries(kinds).map(([kind, [words]]) => [kind, words])),
    initial,
  );
  const made: Record<string, Field<object> | undefined> = {};
  const current = () => (made[choice.read()] ??= kinds[choice.read()]?.[1]());
  const place = h("div", "", current()?.element);
  choice.element.addEventListener("change", () => fill(place, current()?.element));
  return group([choice.element, place], () => ({ kind: choice.read(), ...current()?.read() }));
}

/** onChange is for a field that takes effect at once. */
export function onChange<T>(field: Field<T>, apply: (value: T) => unknown) {
  field.element.addEventListener("change", () => field.element.querySelector(":invalid") || apply(field.read()));
  return field;
}
