// Dialogs that any code can open. They outlast the view or the menu that opened them.
import { signal } from "@preact/signals";
import { type VNode, createContext } from "preact";
import { useContext } from "preact/hooks";

interface Dialog {
  id: number;
  content: VNode;
  close(): void;
}

const dialogs = signal<Dialog[]>([]);
const CloseDialog = createContext(() => {});
let lastId = 0;

export function openDialog(content: VNode) {
  const id = ++lastId;
  function close() {
    dialogs.value = dialogs.value.filter((dialog) => dialog.id !== id);
  }
  dialogs.value = [...dialogs.value, { id, content, close }];
}

/** useCloseDialog gives the function that closes the dialog around a component. */
export const useCloseDialog = () => useContext(CloseDialog);

export function OpenDialogs() {
  return dialogs.value.map(({ id, content, close }) => (
    <CloseDialog.Provider key={id} value={close}>
      {content}
    </CloseDialog.Provider>
  ));
}
