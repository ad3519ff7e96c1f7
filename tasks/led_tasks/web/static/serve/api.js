// Requests to the server.

export class RequestError extends Error {}

/** GET `path`, or POST `body` to it. A failure is a RequestError whose message can be shown. */
export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, body === undefined ? {} : post).catch(() => {
    throw new RequestError("the server does not answer; is `led serve` still running?");
  });
  if (!response.ok) throw new RequestError(await response.text());
  return response.json();
}
