import { type Environment, readVariables, VARIABLES } from '../environment/index.js';
import { Unavailable } from './errors.js';

/** Where packages may come from. It is the operator's alone: nothing in a repository feeds it. */
export interface Policy {
  readonly offline: boolean;
  readonly hub: string;
  /** Each with its port, where that is not the default. */
  readonly hosts: readonly string[];
}

const PUBLIC_HOSTS = [
  'github.com',
  'codeload.github.com',
  'release-assets.githubusercontent.com',
  'gitlab.com',
  'bitbucket.org',
  'dev.azure.com',
];
const LOOPBACK = ['127.0.0.1', '[::1]', 'localhost'];

/** `ownServer` is the GitHub server that the App is installed on. */
export function readPolicy(env?: Environment, ownServer?: string): Policy {
  const given = readVariables(VARIABLES.packages, env);
  const hub = given.CALLISTO_HUB_URL ?? given.DBT_PACKAGE_HUB_URL;
  const listed = given.CALLISTO_PACKAGE_HOSTS.split(/[\s,]+/);
  const implied = [hub, ownServer ?? ''].flatMap((address) => URL.parse(address)?.host ?? []);
  return {
    offline: given.CALLISTO_OFFLINE,
    hub: hub.replace(/\/$/, ''),
    hosts: [...PUBLIC_HOSTS, ...implied, ...listed],
  };
}

/** The address, parsed and without credentials, if the policy lets us ask it. */
export function allowedUrl({ hosts }: Policy, address: string, schemes: readonly string[] = ['https:']): URL {
  if (/\{[{%]/.test(address)) throw new Unavailable('its address is a template; write the host and path out');
  const url = URL.parse(address);
  if (!url?.host || !(schemes.includes(url.protocol) || (url.protocol === 'http:' && LOOPBACK.includes(url.hostname))))
    throw new Unavailable(`its address must start with ${schemes.map((scheme) => `${scheme}//`).join(' or ')}`);
  if (!hosts.includes(url.host))
    throw new Unavailable(`${url.host} is not an allowed host; the operator can add it to CALLISTO_PACKAGE_HOSTS`);
  url.username = url.password = url.hash = '';
  return url;
}
