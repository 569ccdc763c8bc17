import { reportFailure } from "./toast";

// A browser may collect an element that nothing refers to, even while its dialog is open.
let picker: HTMLInputElement;

/** pickFiles opens the browser's file dialog. onPick is not called if it is cancelled. */
export function pickFiles(options: { accept?: string; multiple?: boolean }, onPick: (files: File[]) => unknown) {
  picker = Object.assign(document.createElement("input"), { type: "file", ...options });
  picker.addEventListener("change", () => reportFailure(() => onPick([...(picker.files ?? [])])));
  picker.click();
}
