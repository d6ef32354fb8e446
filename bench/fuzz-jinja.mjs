// Renders random templates, and fails on any crash that is not a typed error or any run over 5 s.
// Usage, after `npm run build`: node bench/fuzz-jinja.mjs [seed] [runs]
import fc from 'fast-check';
import { compileTemplate, JinjaError, pythonModules, RETURN, scanBlocks, Session } from '../dist/jinja/index.js';

const [seed = 1, numRuns = 20_000] = process.argv.slice(2).map(Number);
const SLOWEST_MS = 5000;

const oneOf = (words) => fc.constantFrom(...words.trim().split(/\s+/));
const filled = (parts, ...holes) => fc.tuple(...holes).map((values) => String.raw({ raw: parts }, ...values));

const atom =
  oneOf(`none true x loop 0 1 -3 2.5 1e308 99999999 10**30 '' 'a' 'é😀' '%s' '{0}' '(a*)\\\\1' '%Y' [] [1,'a'] {}
  {'a':[1]} (1,2) range(9) namespace(a=1) datetime.date.today() datetime.datetime.now() datetime.timedelta(1) pytz.utc`);
const filter =
  oneOf(`abs attr batch center default dictsort filesizeformat first float format groupby indent int items join
  length list map max pprint replace reverse round select selectattr slice sort sum tojson trim truncate unique urlencode wordwrap`);
const method =
  oneOf(`append count expandtabs extend find format get index insert join ljust pop replace rsplit sort split
  strftime strip update zfill astimezone isoformat constructor`);
const callee =
  oneOf(`m range dict return cycler re.sub re.findall re.split datetime.date datetime.timedelta pytz.timezone
  datetime.datetime.strptime datetime.datetime.fromtimestamp itertools.product itertools.islice itertools.combinations`);

const { template } = fc.letrec((tie) => {
  const [e, t] = [tie('expression'), tie('template')];
  const args = fc.array(e, { maxLength: 3 }).map((items) => items.join(', '));
  return {
    expression: fc.oneof(
      { maxDepth: 3 },
      atom,
      filled`(${e} ${oneOf('+ - * / // % ** ~ == < in and or')} ${e})`,
      filled`(${e} | ${filter}(${args}))`,
      filled`(${e}).${method}(${args})`,
      filled`${callee}(${args})`,
      filled`(${e})[${e}:${atom}:${atom}]`,
    ),
    template: fc.oneof(
      { maxDepth: 3 },
      filled`{{ ${e} }}`,
      filled`{% set x = ${e} %}${t}`,
      filled`{% for x in ${e} recursive %}${t}{% endfor %}`,
      filled`{% macro m(x) %}${t}{% endmacro %}${t}`,
      filled`{% if ${e} -%} ${t}{% else %}${t}{% endif %}`,
    ),
  };
});
const damaged = fc
  .tuple(template, fc.nat(), fc.string({ maxLength: 2 }))
  .map(([text, at, noise]) => text.slice(0, at % text.length) + noise + text.slice((at % text.length) + 1));

const globals = new Map(Object.entries({ return: RETURN, ...pythonModules(() => new Date(0)) }));
const outcomes = { rendered: 0, syntax: 0, runtime: 0, limit: 0, unsupported: 0 };
let slowest = 0;

function survives(source) {
  const start = performance.now();
  try {
    scanBlocks(source, 'fuzz', ['macro']);
    new Session({ globals: (name) => globals.get(name) }).render(compileTemplate(source, 'fuzz'));
    outcomes.rendered++;
  } catch (error) {
    if (!(error instanceof JinjaError)) throw error;
    outcomes[error.kind]++;
  }
  const elapsed = performance.now() - start;
  slowest = Math.max(slowest, elapsed);
  return elapsed < SLOWEST_MS;
}

fc.assert(fc.property(fc.oneof({ arbitrary: template, weight: 3 }, { arbitrary: damaged, weight: 1 }), survives), {
  seed,
  numRuns,
});
console.log({ seed, ...outcomes, slowestMs: Math.round(slowest) });
