import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { HttpError } from './errors.js';

const MAX_BODY_BYTES = 256 * 1024;
const [SELF, NONE] = [["'self'"], ["'none'"]];

export const securityHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    connectSrc: SELF,
    fontSrc: SELF,
    imgSrc: [...SELF, 'data:'],
    formAction: SELF,
    baseUri: NONE,
    frameAncestors: NONE,
  },
  // Not for subdomains, which are not ours to decide for.
  strictTransportSecurity: 'max-age=15552000',
  xFrameOptions: 'DENY',
  // Under `no-referrer` a browser may send `Origin: null` to our own routes.
  referrerPolicy: 'same-origin',
  permissionsPolicy: { camera: [], microphone: [], geolocation: [] },
});

export const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError: () => {
    throw new HttpError(413, `The body is over the limit of ${MAX_BODY_BYTES / 1024} KB.`);
  },
});

function isOwnPage({ req }: Context, publicOrigin: string | undefined): boolean {
  const [site, origin] = [req.header('sec-fetch-site'), req.header('origin')];
  if (site !== undefined) return site === 'same-origin';
  // A program sends neither header, and has no cookie that it did not choose to send.
  return origin === undefined || origin === publicOrigin || URL.parse(origin)?.host === req.header('host');
}

/** No form can send JSON's type, and another site's script would need a CORS grant, which is never given. */
export function refuseForgery(publicOrigin: string | undefined): MiddlewareHandler {
  return (context, next) => {
    if (['GET', 'HEAD'].includes(context.req.method)) return next();
    if (!isOwnPage(context, publicOrigin)) throw new HttpError(403, 'Requests from other sites are refused.');
    if (!/^application\/json\s*(;|$)/i.test(context.req.header('content-type') ?? ''))
      throw new HttpError(415, 'Send Content-Type: application/json.');
    return next();
  };
}

export function jsonBody({ req }: Context): Promise<unknown> {
  return req.json().catch(() => {
    throw new HttpError(400, 'The body is not one JSON value.');
  });
}
