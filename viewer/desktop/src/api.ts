// Requests to the supervisor, and the addresses of its pages.

export class ApiError extends Error {
  constructor(
    message: string,
    readonly code: string,
  ) {
    super(message);
  }
}

type Params = Record<string, string | number | null | undefined>;

const token = new URLSearchParams(location.search).get("token");

/** buildUrl adds the parameters that have a value, and the token with which the page was opened. */
export function buildUrl(path: string, params: Params = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...params, token })) {
    if (value !== null && value !== undefined) query.set(name, String(value));
  }
  return query.size ? `${path}?${query}` : path;
}

/** request sends a Blob as it is, and any other body as JSON. */
export async function request<T = unknown>(method: string, path: string, body?: object, params?: Params): Promise<T> {
  const encoded = body instanceof Blob ? body : JSON.stringify(body);
  const reply = await fetch(buildUrl(`/api${path}`, params), { method, body: encoded }).catch(() => {
    throw new ApiError("localterm does not answer. Start it with: localterm start", "offline");
  });
  if (reply.ok) return reply.json();

  const isJson = reply.headers.get("Content-Type")?.includes("json");
  if (!isJson) throw new ApiError(await reply.text(), "refused");
  const failure: { error: string; message?: string } = await reply.json();
  throw new ApiError(failure.message ?? failure.error, failure.error);
}

export const get = <T>(path: string, params?: Params) => request<T>("GET", path, undefined, params);
export const hasErrorCode = (error: unknown, code: string) => error instanceof ApiError && error.code === code;

export const sessionUrl = (id: string) => buildUrl("/", { sid: id });
export const newShellUrl = (cwd?: string) => buildUrl("/", { cwd });

export function openTab(url: string) {
  window.open(url, "_blank", "noopener");
}
