import { address, tabOf } from "../api";
import { Client } from "../control/client.js";
import { Fleet, reasonOf } from "../control/view.js";
import type { View } from "./view";

export function agentsView({ body, signal }: View) {
  const fleet = new Fleet(new Client((path, init) => fetch(address(path), init), signal), tabOf);
  body.append(fleet.element);
  fleet.run().catch((error) => (fleet.offline.textContent = reasonOf(error)));
}
