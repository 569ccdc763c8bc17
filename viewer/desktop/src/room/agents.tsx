import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { buildUrl, sessionUrl } from "../api";
import { Client } from "../control/client.js";
import { reasonOf } from "../control/dom.js";
import { WorkspacesView } from "../control/view.js";
import { place, select } from "../navigation";
import { View } from "./view";

/** The web-control page must work without a build, so its plain JavaScript draws this view too. */
export function AgentsView() {
  const container = useRef<HTMLDivElement>(null);
  const [error, setError] = useState<string>();

  useLayoutEffect(() => {
    const lifetime = new AbortController();
    const client = new Client((path, init) => fetch(buildUrl(path), init), lifetime.signal);
    const view = new WorkspacesView(client, {
      terminalUrl: sessionUrl,
      workspace: place.value?.workspace,
      onChoose: (workspace) => select({ workspace }),
    });
    container.current?.append(view.element);
    view.run().catch((failure) => setError(reasonOf(failure)));
    return () => lifetime.abort();
  }, []);

  return (
    <View error={error}>
      <div ref={container} style={{ display: "contents" }} />
    </View>
  );
}
