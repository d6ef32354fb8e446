import { createVerify, generateKeyPairSync, randomBytes } from 'node:crypto';

export const APP = { id: 4242, slug: 'callisto-test', installationId: 77 };

/** The App's key and secret, and the installation tokens issued so far. */
export class Credentials {
  readonly webhookSecret = randomBytes(20).toString('hex');
  readonly tokens = new Set<string>();
  readonly keys = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
  });

  issueToken(): string {
    const token = `ghs_${randomBytes(30).toString('hex')}`;
    this.tokens.add(token);
    return token;
  }

  isApp(authorization = ''): boolean {
    const [, header, claims, signature] = /^bearer ([\w-]+)\.([\w-]+)\.([\w-]+)$/i.exec(authorization) ?? [];
    if (signature === undefined) return false;
    const signed = createVerify('RSA-SHA256').update(`${header}.${claims}`);
    if (!signed.verify(this.keys.publicKey, signature, 'base64url')) return false;
    const { iss, iat, exp } = JSON.parse(Buffer.from(claims, 'base64url').toString());
    const now = Date.now() / 1000;
    return Number(iss) === APP.id && iat <= now && now < exp && exp <= now + 600;
  }

  isInstallation(authorization = ''): boolean {
    return this.tokens.has(authorization.replace(/^(token|bearer) /i, ''));
  }

  mayFetch(authorization = ''): boolean {
    const [user, token] = Buffer.from(authorization.replace(/^basic /i, ''), 'base64')
      .toString()
      .split(':');
    return user === 'x-access-token' && this.tokens.has(token);
  }
}
