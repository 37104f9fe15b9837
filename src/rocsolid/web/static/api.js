// Calls to the JSON API. A refusal becomes an Error with the library's message.

export async function send(path, query = {}, options = {}) {
  let response;
  try {
    response = await fetch(`/api/${path}?${new URLSearchParams(query)}`, options);
  } catch {
    const otherwise = options.body instanceof File ? " If it is, choose the file again." : "";
    throw new Error(`No answer: check that “rocsolid serve” is still running.${otherwise}`);
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  const message = refusal.error ?? "The server failed. Its terminal has the details.";
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = async (path, query) => (await send(path, query)).json();

export const post = async (path, body, query) => {
  const content = body instanceof Blob ? body : JSON.stringify(body);
  return (await send(path, query, { method: "POST", body: content })).json();
};

// Letting go is a courtesy: the server drops what is unused anyway.
export const release = (path) => send(path, {}, { method: "DELETE", keepalive: true }).catch(() => {});
