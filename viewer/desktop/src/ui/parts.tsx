// Small pieces that several views show.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "./icon";

export const Spacer = () => <span class="spacer" />;

export function Problem({ text }: { text?: string | null }) {
  return (
    <p class="problem" role="alert">
      {text}
    </p>
  );
}

export function Warnings({ texts = [] }: { texts?: string[] }) {
  return texts.map((text) => <p class="problem">{text}</p>);
}

/** A Badge is a coloured dot and a few words. kind is one of a session's kinds. */
export function Badge({ kind, text }: { kind: string; text: string }) {
  return (
    <span class="badge">
      <span class="state" data-kind={kind} />
      {text}
    </span>
  );
}

export function LineCounts({
  additions,
  deletions,
  class: className,
}: {
  additions: number;
  deletions: number;
  class?: string;
}) {
  return (
    <span class={className}>
      <span class="added">+{additions}</span> <span class="deleted">−{deletions}</span>
    </span>
  );
}

export function Log({ text }: { text?: string }) {
  return (
    <pre class="log" tabIndex={0}>
      {text}
    </pre>
  );
}

interface EmptyProps {
  icon: IconName;
  title: string;
  text: string;
  children?: ComponentChildren;
}

/** Empty stands in for a list that has nothing to show. */
export function Empty({ icon, title, text, children }: EmptyProps) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{text}</p>
      {children}
    </div>
  );
}

interface CollapsibleProps {
  class?: string;
  summary: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** A Collapsible renders its children only while it is open. */
export function Collapsible({ class: className = "", summary, startsOpen = false, children }: CollapsibleProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class={`folding ${className}`} open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      <div class="content">{isOpen && children}</div>
    </details>
  );
}
