// "Fit to this phone": the session takes this page's size for as long as the page asks for it.
import { byId, onTap } from "./dom.js";
import { gridSize, onLayout, sessionGrid } from "./terminal.js";

/** @param {(request: {fit: Size | null}) => void} send */
export function setUpFit(send) {
  const chip = byId("fit-phone");
  const inSheet = byId("fit-phone-setting");
  /** @type {Size | null} */
  let wanted = null;
  let wasGranted = false;

  /** Another terminal may have taken the size, and then keeps it. */
  const isFitted = () => wanted?.cols === sessionGrid().cols;

  /** @param {Size | null} size */
  function request(size) {
    wanted = size;
    wasGranted = false;
    send({ fit: size });
  }

  onLayout(() => {
    if (wasGranted && !isFitted()) wanted = null;
    wasGranted = isFitted();
    // Only a new width counts: the height changes with each tab, card and keyboard.
    if (wanted && wanted.cols !== gridSize().cols) request(gridSize());
    const label = isFitted() ? "Restore its size" : "Fit to this phone";
    for (const button of [chip, inSheet]) if (button.textContent !== label) button.textContent = label;
    chip.hidden = !sessionGrid().alt || sessionGrid().cols <= gridSize().cols;
  });
  for (const button of [chip, inSheet]) onTap(button, () => request(isFitted() ? null : gridSize()));

  return {
    /** Asks again on a new socket, since the size went back with the old one. */
    renew: () => wanted && request(wanted),
    forget: () => (wanted = null),
  };
}
