import { InputError } from '../errors/input.js';

/** In days. `Infinity` keeps all. */
export interface Retention {
  readonly jobs: number;
  readonly runs: number;
  readonly reports: number;
  readonly packages: number;
  readonly mirrors: number;
}

interface Rule {
  readonly variable: string;
  readonly usual: number;
  readonly least: number;
  /** Why no fewer days will do. */
  readonly because?: string;
}

/** What cannot be had again is kept until someone says otherwise. */
const RULES: Readonly<Record<keyof Retention, Rule>> = {
  jobs: {
    variable: 'CALLISTO_KEEP_JOBS_DAYS',
    usual: 30,
    least: 8,
    because: 'finished jobs are how a delivery that comes again is recognised',
  },
  runs: {
    variable: 'CALLISTO_KEEP_RUNS_DAYS',
    usual: Infinity,
    least: 60,
    because: 'a load is judged against the weeks before it',
  },
  reports: { variable: 'CALLISTO_KEEP_REPORTS_DAYS', usual: Infinity, least: 1 },
  packages: { variable: 'CALLISTO_KEEP_PACKAGES_DAYS', usual: 90, least: 1 },
  mirrors: { variable: 'CALLISTO_KEEP_MIRRORS_DAYS', usual: 90, least: 1 },
};

/** Names every bad variable at once. */
export function readRetention(env: NodeJS.ProcessEnv): Retention {
  const faults: string[] = [];
  function days({ variable, usual, least, because }: Rule): number {
    const text = env[variable]?.trim();
    if (!text) return usual;
    if (text.toLowerCase() === 'forever') return Infinity;
    if (!/^\d+$/.test(text) || Number(text) < least) {
      const why = because ? ` (${because})` : '';
      faults.push(`${variable} must be "forever", or a whole number of days that is at least ${least}${why}.`);
    }
    return Number(text);
  }
  const { jobs, runs, reports, packages, mirrors } = RULES;
  const retention = {
    jobs: days(jobs),
    runs: days(runs),
    reports: days(reports),
    packages: days(packages),
    mirrors: days(mirrors),
  };
  if (faults.length > 0) throw new InputError(faults.join('\n'));
  return retention;
}
