import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { buildUrl, sessionUrl } from "../api";
import { Client } from "../control/client.js";
import { Fleet, reasonOf } from "../control/view.js";
import { View } from "./view";

/** The web-control page must work without a build, so its plain JavaScript draws this view too. */
export function AgentsView() {
  const container = useRef<HTMLDivElement>(null);
  const [error, setError] = useState<string>();

  useLayoutEffect(() => {
    const lifetime = new AbortController();
    const client = new Client((path, init) => fetch(buildUrl(path), init), lifetime.signal);
    const fleet = new Fleet(client, sessionUrl);
    container.current?.append(fleet.element);
    fleet.run().catch((failure) => setError(reasonOf(failure)));
    return () => lifetime.abort();
  }, []);

  return (
    <View error={error}>
      <div ref={container} style={{ display: "contents" }} />
    </View>
  );
}
