import { z } from 'zod';
import { readManifest } from '../register/manifest.js';

/** What an App asks for, or an installation has accepted. */
export const GRANTS = z.object({ permissions: z.record(z.string(), z.string()), events: z.array(z.string()) });

type Grants = z.infer<typeof GRANTS>;

const LEVELS = ['read', 'write', 'admin'];
/** GitHub sends these to every App that may write checks, listed or not. */
const IMPLIED_EVENTS = ['check_run', 'check_suite'];

/** As the App's settings page spells it. */
const label = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');

export const missingPermissions = ({ permissions }: Grants): string[] =>
  Object.entries(readManifest().default_permissions)
    .filter(([name, level]) => LEVELS.indexOf(permissions[name] ?? '') < LEVELS.indexOf(level))
    .map(([name, level]) => `${label(name)} (${level})`);

export const missingEvents = ({ events, permissions }: Grants): string[] =>
  readManifest()
    .default_events.filter((name) => !events.includes(name))
    .filter((name) => !(IMPLIED_EVENTS.includes(name) && permissions.checks === 'write'))
    .map(label);
