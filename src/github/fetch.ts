// Apart from the App's client, so that `impact --post` does not load Probot.
const REQUEST_TIMEOUT_MS = 30_000;

/** Requests carry credentials, so none may go to another host, whatever a library defaults to. */
export function fetchOnlyFrom(apiUrl: string): (url: string, init?: RequestInit) => Promise<Response> {
  return async (url, init) => {
    const { origin } = new URL(url);
    if (origin !== new URL(apiUrl).origin) throw new Error(`Refused to call ${origin}, which is not GitHub's API`);
    const response = await fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    // Read here, to fail here. Octokit takes a body that is cut off for an empty one, such as a list of no comments.
    const whole = new Response(response.body && (await response.arrayBuffer()), response);
    // Its paging reads the address.
    return Object.defineProperty(whole, 'url', { value: response.url });
  };
}
