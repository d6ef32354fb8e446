import { expect, test } from '@jest/globals';
import {
  compileExpression,
  compileTemplate,
  fromJson,
  hostFunction,
  jsonDumps,
  jsonLoads,
  scanBlocks,
  toJson,
  ValueSet,
} from '../../src/jinja/index.js';
import { errorOf, render, sessionWith } from './render.js';

test('return() ends a macro from a loop, an expression or a call block', () => {
  const macros = `
    {% macro looped() %}text{% for i in [4, 5] %}{{ return([i]) }}{% endfor %}{% endmacro %}
    {% macro inline() %}{{ return(none) if true }}text{% endmacro %}
    {% macro wrap() %}<{{ caller() }}>{% endmacro %}
    {% macro called() %}{% call wrap() %}{% do return(6) %}{% endcall %}{% endmacro %}`;
  expect(render('{{ looped()[0] }} {{ inline() is none }} {{ called() }}', { macros })).toBe('4 True 6');
});

test('a macro is compiled only when called, and the host hears of the call', () => {
  const macros = '{% macro broken() %}{{ + }}{% endmacro %}\n{% test fine(a) %}{{ a }}{{ b }}{% endtest %}';
  const calls: string[] = [];
  expect(
    render('{{ fine(1) }}', { macros, values: { b: 2 }, onMacroCall: (name, file) => calls.push(`${file} ${name}`) }),
  ).toBe('12');
  expect(calls).toEqual(['macros.sql fine']);
  expect(errorOf('\n\n{{ broken() }}', { macros })).toMatchObject({
    kind: 'syntax',
    file: 'macros.sql',
    line: 1,
    outerLine: 3,
  });
});

test('an error in a macro has its own line and the calling line', () => {
  const macros = '\n{% macro m() %}\n\n{{ 1 / 0 }}{% endmacro %}';
  expect(errorOf('\n{{ m() }}', { macros })).toMatchObject({ file: 'macros.sql', line: 4, outerLine: 2 });
});

test('the source map has each line of text, and a macro at its call', () => {
  const session = sessionWith({ macros: '{% macro m() %}x\ny{% endmacro %}' });
  const rendered = session.render(compileTemplate('a\nb{% set s %}\nhidden{% endset -%}\n{{ m() }}\nc', 'model.sql'));
  expect(rendered).toEqual({ text: 'a\nbx\ny\nc', sourceMap: [0, 1, 2, 2, 3, 4, 6, 4, 7, 5] });
});

test('blocks are found outside comments, raw text and strings', () => {
  const source = [
    '{# {% macro no() %} #}{% raw %}{% macro no() %}{% endraw %}',
    '{% macro a() %}{{ "{% endmacro %}" }}{% endmacro %}',
    '{% snapshot b -%}',
    ' select 1 {%- endsnapshot %}',
  ].join('\r\n');
  expect(scanBlocks(source, 'f.sql', ['macro', 'snapshot'])).toMatchObject([
    { tag: 'macro', name: 'a', line: 2, body: '{{ "{% endmacro %}" }}' },
    { tag: 'snapshot', name: 'b', line: 3, body: 'select 1', bodyLine: 4 },
  ]);
  expect(() => scanBlocks('{% macro a() %}', 'f.sql', ['macro'])).toThrow('no {% endmacro %}');
});

test('lenient mode lets undefined values be read and called', () => {
  expect(render("[{{ a.b['c'](1).d }}]", { lenient: true })).toBe('[]');
});

test('host filters bind arguments by name, and work in map', () => {
  const filters = new Map([
    ['tag', hostFunction('tag', ['value', 'with?'], ([value, mark = '!']) => `${value}${mark}`)],
  ]);
  expect(render("{{ 'a' | tag }}{{ ['b'] | map('tag', with='?') | join }}", { filters })).toBe('a!b?');
  expect(errorOf("{{ 'a' | tag(by=1) }}", { filters }).message).toBe("tag() takes no argument 'by'");
});

test("sets have Python's operations", () => {
  const values = { s: new ValueSet([1, 2, 2, 3]) };
  expect(render('{{ s.intersection([3, 2, 9]) }} {{ s - s }} {{ s.issuperset([1]) }}', { values })).toBe(
    '{2, 3} set() True',
  );
});

test('values go to and from JSON', () => {
  const session = sessionWith({ values: { data: fromJson({ a: [1, 1.5, null] }) } });
  expect(toJson(session.evaluate(compileExpression("{'b': data.a + [(1, 2)]}", 'f')))).toEqual({
    b: [1, 1.5, null, [1, 2]],
  });
  const text = '{"2": 1.0, "1": [12345678901234567890, "n\\"1", true], "__proto__": {}}';
  expect(jsonDumps(jsonLoads(text))).toBe(text);
  expect(() => jsonLoads('{1: 2}')).toThrow('Invalid JSON');
});
