import type { HostObject } from '../values/value.js';
import { datetimeModule } from './datetime.js';
import { ITERTOOLS } from './itertools.js';
import { PYTZ } from './pytz.js';
import { RE } from './re.js';

export function pythonModules(now: () => Date): Record<'re' | 'datetime' | 'pytz' | 'itertools', HostObject> {
  return { re: RE, datetime: datetimeModule(now), pytz: PYTZ, itertools: ITERTOOLS };
}
