// Calls to the gateway. The key travels only in a header.
import { errorSentence } from "./causes.js";
import { say, sleep } from "./dom.js";
import { t } from "./words.js";

const RETRY_SECONDS = 2;
const PASSING = [429, 502, 503, 504]; // a proxy answers so for a gateway that is away

export class Refused extends Error {
  constructor(status, message, code, values) {
    super(message);
    Object.assign(this, { status, code, values });
  }
}

export const storedKey = () => sessionStorage.apiKey ?? localStorage.apiKey;

export function showTrouble(text) {
  say(document.getElementById("connection"), text);
}

/** One try. Throws `Refused`, with the status 0 if there was no answer. */
export async function call(path, { body, headers, ...options } = {}) {
  const key = storedKey();
  const response = await fetch(`/api/v1${path}`, {
    ...options,
    headers: { ...headers, ...(key && { "X-API-Key": key }) },
    body: body instanceof FormData ? body : JSON.stringify(body),
  }).catch(() => {
    options.signal?.throwIfAborted();
    throw new Refused(0, t("gateway.silent"));
  });
  if (response.ok) return response;
  const { error, code, values } = await response.json().catch(() => ({}));
  options.signal?.throwIfAborted();
  if (response.status === 401) dispatchEvent(new Event("locked"));
  throw new Refused(response.status, error ?? t("gateway.silent"), code, values);
}

/** Tries until the gateway gives a lasting answer, and meanwhile says why it waits. */
export async function patiently(attempt, signal) {
  for (;;) {
    try {
      const result = await attempt();
      signal.throwIfAborted();
      showTrouble("");
      return result;
    } catch (error) {
      signal.throwIfAborted();
      if (error.status && !PASSING.includes(error.status)) throw error;
      const cause = error.status ? errorSentence(error) : t("gateway.silent");
      showTrouble(t("gateway.retrying", { cause }));
      await sleep(RETRY_SECONDS);
    }
  }
}

export const get = (path, signal) =>
  patiently(async () => (await call(path, { signal })).json(), signal);

export const send = (method, path, body, headers) => call(path, { method, body, headers });
