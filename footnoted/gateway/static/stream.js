// A run's events. EventSource can't send a header, and so would need the key in the address.
import { call, patiently } from "./api.js";
import { sleep } from "./dom.js";

const SILENT_SECONDS = 35; // the gateway pings every 10

/** Gives `onEvent` every event once and in order, through any break, until the run's last. */
export async function follow(id, onEvent, signal) {
  let after = 0;
  while (!signal.aborted) {
    while (document.hidden) await new Promise((shown) => onVisibility(shown, signal));
    const line = new AbortController();
    const open = AbortSignal.any([signal, line.signal]);
    // A browser has six connections to a host, which streams in hidden tabs would use up.
    onVisibility(() => line.abort(), open);
    const connect = () => call(`/tasks/${id}/stream?last_event_id=${after}`, { signal: open });
    try {
      for await (const frame of frames(await patiently(connect, open), line)) {
        if (frame.event === "done") return;
        after = frame.id ?? after;
        const event = JSON.parse(frame.data);
        onEvent({ type: frame.event, payload: {}, ...event });
      }
    } catch (error) {
      if (signal.aborted || !line.signal.aborted) throw error;
    } finally {
      line.abort();
    }
    await sleep(1);
  }
  throw signal.reason;
}

function onVisibility(listener, signal) {
  document.addEventListener("visibilitychange", listener, { once: true, signal });
}

async function* frames(response, line) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const patience = setTimeout(() => line.abort(), SILENT_SECONDS * 1000);
    const { value } = await reader.read().catch(() => ({})); // a break is an end like any other
    clearTimeout(patience);
    if (value === undefined) return;
    const blocks = (rest + value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const fields = [...block.matchAll(/^(\w+): (.*)$/gm)].map((match) => match.slice(1));
      if (fields.length) yield Object.fromEntries(fields);
    }
  }
}
