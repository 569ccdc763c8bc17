import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./button";
import { toasts } from "./toast";

/** The ids of the open modals, the topmost last. */
const openModals = signal<string[]>([]);

function Toasts() {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => element.current?.showPopover(), []);
  return (
    <div ref={element} class="toasts" popover="manual" role="status">
      {toasts.value.map(({ id, content, isError, dismiss }) => (
        <div key={id} class={isError ? "toast failed" : "toast"}>
          <span>{content}</span>
          <IconButton icon="close" label="Dismiss" onClick={dismiss} />
        </div>
      ))}
    </div>
  );
}

/** A modal makes all outside it inert, so the topmost one shows the toasts. PageToasts does while there is none. */
export function PageToasts() {
  return openModals.value.length ? null : <Toasts />;
}

/** In these cases Escape has a meaning of its own. */
function isEscapeForField({ isComposing, target }: KeyboardEvent) {
  const clearsSearch = target instanceof HTMLInputElement && target.type === "search" && target.value !== "";
  return isComposing || clearsSearch;
}

interface ModalProps {
  label: string;
  class: string;
  /** Called on Escape. The modal stays open until its owner stops rendering it. */
  onDismiss(): void;
  onKeyDown?(event: KeyboardEvent): void;
  onClick?(event: MouseEvent): void;
  children: ComponentChildren;
}

export function Modal({ label, onDismiss, children, ...attributes }: ModalProps) {
  const id = useId();
  const element = useRef<HTMLDialogElement>(null);
  const isTopmost = openModals.value.at(-1) === id;

  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    openModals.value = [...openModals.value, id];
    return () => {
      dialog?.close(); // gives the focus back
      openModals.value = openModals.value.filter((other) => other !== id);
    };
  }, []);

  // The key is taken before the browser sees it, since it lets no page refuse a second Escape.
  useLayoutEffect(() => {
    function handleKey(event: KeyboardEvent) {
      if (event.key !== "Escape" || !isTopmost || event.defaultPrevented || isEscapeForField(event)) return;
      event.preventDefault();
      if (!event.repeat) onDismiss();
    }
    addEventListener("keydown", handleKey);
    return () => removeEventListener("keydown", handleKey);
  });

  /** A phone's Back button gets here. */
  function handleCancel(event: Event) {
    if (event.target !== element.current) return;
    event.preventDefault();
    onDismiss();
  }

  function reopenIfStillRendered() {
    if (element.current?.open === false) element.current.showModal();
  }

  return (
    <dialog {...attributes} ref={element} aria-label={label} onCancel={handleCancel} onClose={reopenIfStillRendered}>
      {children}
      {isTopmost && <Toasts />}
    </dialog>
  );
}

interface SheetProps {
  title: string;
  isWide?: boolean;
  onDismiss(): void;
  children: ComponentChildren;
}

/** A Sheet is a modal with a heading and a button that closes it. */
export function Sheet({ title, isWide, onDismiss, children }: SheetProps) {
  return (
    <Modal label={title} class={isWide ? "sheet wide" : "sheet"} onDismiss={onDismiss}>
      <h2>{title}</h2>
      {children}
      <IconButton icon="close" label="Close" onClick={onDismiss} />
    </Modal>
  );
}
