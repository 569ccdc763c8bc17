export class ApiError extends Error {
  constructor(
    message: string,
    readonly code: string,
  ) {
    super(message);
  }
}

const token = new URLSearchParams(location.search).get("token");

/** address is a path with a query. A token with which the page was opened is passed on. */
export function address(path: string, query: Record<string, string | number | null | undefined> = {}) {
  const given = Object.entries({ ...query, token }).filter(([, value]) => value !== null && value !== undefined);
  return given.length ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : path;
}

type Query = Parameters<typeof address>[1];

export async function call<T = unknown>(method: string, path: string, body?: object, query?: Query): Promise<T> {
  const reply = await fetch(address(`/api${path}`, query), {
    method,
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError("localterm does not answer. Start it with: localterm start", "offline");
  });
  if (reply.ok) return reply.json();
  if (!reply.headers.get("Content-Type")?.includes("json")) throw new ApiError(await reply.text(), "refused");
  const failure: { error: string; message?: string } = await reply.json();
  throw new ApiError(failure.message ?? failure.error, failure.error);
}

export const get = <T>(path: string, query?: Query) => call<T>("GET", path, undefined, query);
export const failedWith = (error: unknown, ...codes: string[]) =>
  error instanceof ApiError && codes.includes(error.code);

export interface Session {
  id: string;
  title: string;
  command: string;
  foreground: string;
  cwd: string;
  kind: "password" | "question" | "waiting" | "working" | "failed" | "exited";
  words: string;
  question?: string;
  running: boolean;
  pinned: boolean;
  lan: boolean;
  tunnel: boolean;
  clients: number;
  owner?: string;
  startedAt: number;
  activeAt: number;
}

export const listSessions = async () => (await get<{ sessions: Session[] }>("/desktop/sessions")).sessions;
export const getSession = (id: string) => get<Session>(`/desktop/sessions/${encodeURIComponent(id)}`);
export const needsPerson = (session: Session) => session.kind === "password" || session.kind === "question";
export const tabOf = (id: string) => address("/", { sid: id });
export const openTab = (path: string) => void window.open(path, "_blank", "noopener");
