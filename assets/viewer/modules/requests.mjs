// Fetches the server's immutable answers, and keeps the latest few.

const ARRAYS = { "<f4": Float32Array, "<i4": Int32Array, "<i2": Int16Array, u1: Uint8Array };
const KEPT = 16;
const answers = new Map();

// The inverse of app/viewer/packing.py.
export function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const head = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
  return JSON.parse(head, (_, value) => {
    if (!value?.$array) return value;
    const [kind, offset, size] = value.$array;
    return new ARRAYS[kind](buffer, 4 + length + offset, size);
  });
}

async function download(address) {
  const response = await fetch(address).catch(() => {
    throw new Error("The server does not answer. Check that it is running, then reload the page.");
  });
  if (response.ok) return unpack(await response.arrayBuffer());
  const explained = response.headers.get("Content-Type")?.startsWith("text/plain");
  throw new Error(explained ? await response.text() : "This cannot be loaded. Reload the page.");
}

export function load(address) {
  const answer = answers.get(address) ?? download(address);
  answers.delete(address);
  answers.set(address, answer);
  if (answers.size > KEPT) answers.delete(answers.keys().next().value);
  answer.catch(() => answers.delete(address));
  return answer;
}

export function withQuery(address, values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return `${address}?${new URLSearchParams(given)}`;
}

// Wraps an async task so that only its latest call delivers.
export function latestOnly() {
  let calls = 0;
  return async (promise, deliver, fail) => {
    const call = ++calls;
    let answer;
    try {
      answer = await promise;
    } catch (error) {
      if (call === calls) fail(error.message);
      return;
    }
    if (call === calls) deliver(answer);
  };
}
