import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';

export const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export const isSameSecret = (given: string, real: string): boolean => timingSafeEqual(digest(given), digest(real));

export const newSecret = (): string => randomBytes(32).toString('base64url');

export const bearerIn = (authorization = ''): string | undefined => /^bearer +(\S.*)$/i.exec(authorization)?.[1];
