/** An HTTP client that keeps one site's cookies, as a browser would, and follows no redirect unasked. */
export class Visitor {
  readonly cookies = new Map<string, string>();

  constructor(
    private readonly url: string,
    private readonly headers: Record<string, string> = {},
  ) {}

  get(path: string, headers = {}) {
    return this.send('GET', path, undefined, headers);
  }

  post(path: string, body: unknown, headers = {}) {
    return this.send('POST', path, JSON.stringify(body), { 'content-type': 'application/json', ...headers });
  }

  async send(method: string, path: string, body?: string, given = {}) {
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const init = { method, body, headers: { cookie, ...this.headers, ...given }, redirect: 'manual' } as const;
    const response = await fetch(this.url + path, init);
    const { status, headers } = response;
    for (const line of headers.getSetCookie()) {
      const [name, value] = line.split(';')[0].split('=');
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    const text = await response.text();
    const json = headers.get('content-type')?.startsWith('application/json') ? JSON.parse(text) : undefined;
    return { status, headers, text, json, location: headers.get('location') };
  }

  /** Goes to GitHub, and returns the path that GitHub sends the browser back to. */
  async authorise(returnTo = '/'): Promise<string> {
    const { location } = await this.get(`/auth/github?returnTo=${encodeURIComponent(returnTo)}`);
    if (new URL(location).hostname !== '127.0.0.1') throw new Error(`Sign-in leads to ${location}`);
    const back = new URL((await fetch(location, { redirect: 'manual' })).headers.get('location'));
    return back.pathname + back.search;
  }

  /** Returns where the browser ends up. */
  async signIn(returnTo?: string): Promise<string> {
    return (await this.get(await this.authorise(returnTo))).location;
  }
}
