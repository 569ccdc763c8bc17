import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { errorMessage } from "../format";
import { Button } from "./button";
import { openDialog, useCloseDialog } from "./dialogs";
import { Sheet } from "./modal";
import { Problem } from "./parts";

interface FormDialogProps {
  title: string;
  /** The label of the button that submits. */
  verb: string;
  /** The focus starts on Cancel, and the verb is red. */
  isRisky?: boolean;
  isWide?: boolean;
  /** Escape, the Close button and a reload then ask first. */
  hasChanges?: boolean;
  onSubmit(): unknown;
  onCancel?(): void;
  children: ComponentChildren;
}

const askBeforeUnload = (event: Event) => event.preventDefault();

/** A FormDialog stays open, and shows the reason, for as long as onSubmit fails. Show it with openDialog. */
export function FormDialog({
  title,
  verb,
  isRisky,
  isWide,
  hasChanges,
  onSubmit,
  onCancel,
  children,
}: FormDialogProps) {
  const close = useCloseDialog();
  const problem = useSignal("");
  const isBusy = useSignal(false);

  useLayoutEffect(() => {
    if (hasChanges) addEventListener("beforeunload", askBeforeUnload);
    return () => removeEventListener("beforeunload", askBeforeUnload);
  }, [hasChanges]);

  function cancel() {
    close();
    onCancel?.();
  }

  function dismiss() {
    if (hasChanges) confirmRisk("Discard your changes?", "Discard", "What you have entered is not saved.", cancel);
    else cancel();
  }

  async function submit(event: Event) {
    event.preventDefault();
    if (isBusy.value) return;
    isBusy.value = true;
    try {
      await onSubmit();
      close();
    } catch (error) {
      problem.value = errorMessage(error);
    }
    isBusy.value = false;
  }

  return (
    <Sheet title={title} isWide={isWide} onDismiss={dismiss}>
      <form onSubmit={submit}>
        <div class="stack">{children}</div>
        <footer>
          <Problem text={problem.value} />
          <Button autofocus={isRisky} onClick={cancel}>
            Cancel
          </Button>
          <button class={isRisky ? "button danger" : "button primary"} aria-busy={isBusy.value || undefined}>
            {verb}
          </button>
        </footer>
      </form>
    </Sheet>
  );
}

/** confirmRisk asks before an action that cannot be undone. */
export function confirmRisk(title: string, verb: string, consequence: string, action: () => unknown) {
  openDialog(
    <FormDialog title={title} verb={verb} isRisky onSubmit={action}>
      <p>{consequence}</p>
    </FormDialog>,
  );
}
