import { useSignal } from "@preact/signals";
import type { ButtonHTMLAttributes, ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon";
import { reportFailure } from "./toast";

interface ButtonProps extends Pick<
  ButtonHTMLAttributes,
  "aria-label" | "aria-pressed" | "aria-current" | "title" | "autofocus" | "children"
> {
  class?: string;
  onClick(): unknown;
}

/**
 * A Button ignores clicks while the promise of its onClick is pending, so that a double click sends one request.
 * Such a promise must therefore stand for a request, never for an open dialog or a reload.
 */
export function Button({ class: className = "", onClick, ...attributes }: ButtonProps) {
  const isBusy = useSignal(false);

  async function handleClick() {
    if (isBusy.value) return;
    isBusy.value = true;
    await reportFailure(onClick);
    isBusy.value = false;
  }

  return (
    <button
      type="button"
      {...attributes}
      class={`button ${className}`}
      aria-busy={isBusy.value || undefined}
      onClick={handleClick}
    />
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  isOn?: boolean;
  onClick(): unknown;
}

export function IconButton({ icon, label, isOn, onClick }: IconButtonProps) {
  return (
    <Button class={isOn ? "bare on" : "bare"} aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </Button>
  );
}

interface TabLinkProps {
  href: string;
  class?: string;
  "aria-label"?: string;
  onClick?(event: MouseEvent): void;
  children: ComponentChildren;
}

/** A TabLink opens in a new tab. */
export function TabLink(props: TabLinkProps) {
  return <a {...props} target="_blank" rel="noopener" />;
}
