import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { compileTemplate, JinjaError, scanBlocks } from '../../src/jinja/index.js';
import { errorOf, render } from './render.js';

const OWNERS = [
  "''",
  '[]',
  '{}',
  '(1,)',
  '1.5',
  'none',
  'range',
  'range(1)',
  'namespace()',
  're',
  "re.match('', '')",
  'datetime.date.today()',
  'pytz.utc',
];
const PROPERTIES = [
  'constructor',
  '__proto__',
  '__class__',
  'prototype',
  'toString',
  'valueOf',
  'kind',
  'invoke',
  'typeName',
];

test.each(OWNERS)('no JavaScript property of %s can be reached', (owner) => {
  for (const name of PROPERTIES) {
    const reads = `[(${owner}).${name}, (${owner}) | attr('${name}'), ${name}]`;
    expect(render(`{{ ${reads} | select('defined') | list }}`)).toBe('[]');
    expect(errorOf(`{{ (${owner}) | ${name} }}`).message).toContain('no filter');
  }
});

const doubling = (start: string, next: string) =>
  `{% set n = namespace(v=${start}) %}{% for _ in range(99) %}{% set n.v = ${next} %}{% endfor %}`;

test.each([
  ['{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}', 'steps'],
  ["{% set s = 'a' * 1000000 %}{% for _ in range(9999) %}{{ 'b' in s }}{% endfor %}", 'steps'],
  [`${doubling('[]', '[n.v, n.v]')}{{ n.v }}`, 'steps'],
  ['{{ itertools.permutations(range(30)) }}', 'steps'],
  [doubling("'a'", 'n.v ~ n.v'), 'A value grew'],
  ["{{ 'a' * 10 ** 12 }}", 'A value grew'],
  ["{{ '%999999999d' % 1 }}", 'A value grew'],
  ["{{ ('a' * 9999).replace('a', 'b' * 9999) }}", 'A value grew'],
  ['{{ 9 ** 999999999 }}', 'A number grew'],
  ["{% set s = 'a' * 1000000 %}{% for _ in range(99) %}{{ s }}{% endfor %}", 'The output grew'],
  ['{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', 'Macro calls went'],
  [`{{ ${'('.repeat(500)}1${')'.repeat(500)} }}`, 'nested more than'],
  ['{% if 1 %}'.repeat(500), 'nested more than'],
  [`{{ 1${' + 1'.repeat(50_000)} }}`, 'nested too deeply'],
])('runaway template %# meets a limit', (source, message) => {
  expect(errorOf(source, { limits: { steps: 2_000_000 } })).toMatchObject({
    kind: 'limit',
    message: expect.stringContaining(message),
  });
});

test('a pattern that would backtrack for ever just fails to match', () => {
  expect(render("{{ re.match('(a+)+$', 'a' * 5000 ~ 'b') }}")).toBe('None');
});

const PIECES =
  `{{ }} {% %} {%- -%} {# #} ( ) [ ] { } , : . | ~ + - * ** = == ' " \\ \n 1 2.5 'a' x loop if else endif for in endfor
  set endset macro endmacro call raw endraw is not list join range`.split(' ');

test('any run of tokens renders or gives a placed error', () => {
  const soup = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(' '));
  const source = fc.oneof(
    soup,
    soup.map((text) => `{{ ${text} }}`),
    soup.map((text) => `{% ${text} %}`),
    fc.string({ unit: 'binary' }),
  );
  const isHandled = (work: () => unknown) => {
    try {
      work();
      return true;
    } catch (error) {
      return error instanceof JinjaError && error.line >= 1;
    }
  };
  fc.assert(
    fc.property(
      source,
      (text) =>
        isHandled(() => render(text)) &&
        isHandled(() => scanBlocks(text, 'f', ['macro'])) &&
        isHandled(() => compileTemplate(text, 'f')),
    ),
    { seed: 1, numRuns: 3000 },
  );
});

test('any string survives being written as a literal', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: 'binary' }),
      (text) => render(`{{ ${render('{{ [s] }}', { values: { s: text } })}[0] }}`) === text,
    ),
    { seed: 2, numRuns: 300 },
  );
});
