import { expect, test } from '@jest/globals';
import { errorOf, render } from './render.js';

test.each([
  ['a \n {%- if true -%} \n b {{- 1 -}} c {#- note -#} d{% endif %}\n', 'ab1cd'],
  ['a\r\nb\rc\r\n', 'a\nb\nc'],
  ['{% raw -%} {{ x }} {%- endraw %}', '{{ x }}'],
  ["{{ '}}' }}{{ {'a': {'b': 1}}}}", "}}{'a': {'b': 1}}"],
  ["{{ 'a' \"b\" '\\x41\\d' }}", 'abA\\d'],
  ['{{ 1 < 2 < 3 }} {{ 1 < 3 < 2 }} {{ 1 not in [2] }}', 'True False True'],
  ["{{ 0 or 'x' }}{{ 1 and [] }}{{ 'y' if false }}", 'x[]'],
  ['{% set a, (b, c) = 1, (2, 3) %}{{ a + b * c }}', '7'],
  ['{% set a | upper %}x{{ 1 }}{% endset %}{{ a }}', 'X1'],
  ['{% filter upper | replace("A", "b") %}a{% endfilter %}', 'b'],
  ['{% set a = 1 %}{% with a = 2, b = a %}{{ a }}{{ b }}{% endwith %}{{ a }}', '211'],
  ['{% set n = 0 %}{% for i in [1, 2] %}{% set n = n + i %}{{ n }}{% endfor %}{{ n }}', '120'],
  ['{% set s = namespace(n=0) %}{% for i in [1, 2] %}{% set s.n = s.n + i %}{% endfor %}{{ s.n }}', '3'],
  ['{% if true %}{% set a = none %}{% endif %}{{ a }}', 'None'],
  ['{% for i in range(6) if i is odd %}{{ i }}/{{ loop.length }}{{ "," if not loop.last }}{% endfor %}', '1/3,3/3,5/3'],
  ['{% for i in [] %}x{% else %}empty{% endfor %}', 'empty'],
  [
    '{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{{ i }}{% endfor %}',
    '02',
  ],
  [
    "{% for i in 'aab' %}{{ loop.changed(i) }}{{ loop.cycle(1, 2) }}{{ loop.previtem }} {% endfor %}",
    'True1 False2a True1a ',
  ],
  ['{% for i in [1, [2, [3]]] recursive %}{{ loop(i) if i is iterable else i * loop.depth }}{% endfor %}', '149'],
  ['{% set l = [1] %}{% for i in l %}{{ i }}{% if i < 3 %}{% do l.append(i + 1) %}{% endif %}{% endfor %}', '123'],
  [
    '{% macro m(a, b=a + 1) %}{{ a }}{{ b }}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(1) }} {{ m(*[1, 5, 6], **{"c": 7}) }}',
    "12(){} 15(6,){'c': 7}",
  ],
  ['{% macro m() %}<{{ caller(2) }}>{% endmacro %}{% set k = 3 %}{% call(n) m() %}{{ n * k }}{% endcall %}', '<6>'],
  ['{% macro m() %}{{ later }}{% endmacro %}{% set later = 1 %}{{ m() }}', '1'],
  ['{% for i in [1] %}[{{ range }}]{% endfor %}{% set range = 1 %}', '[]'],
  [
    '{% set j = joiner("|") %}{% set c = cycler(1, 2) %}{% for _ in "abc" %}{{ j() }}{{ c.next() }}{% endfor %}',
    '1|2|1',
  ],
  ['{% set g = [1, 2] | select %}{{ g | list }}{{ g | list }}{{ "true" if g }}', '[1, 2][]true'],
])('%j renders as %j', (source, expected) => expect(render(source)).toBe(expected));

test.each([
  ['(4 / 2, -7 // 2, -7 % 3, 2 ** -1, 1e16, 0.00001)', '(2.0, -4, 2, 0.5, 1e+16, 1e-05)'],
  ['2 ** 64 + 1', '18446744073709551617'],
  ["[none, true, \"it's\", (1,), 'a\\n']", "[None, True, \"it's\", (1,), 'a\\n']"],
  ["{2: 'a', '2': 'b', 2.0: 'c', (1, 2): 'd'}", "{2: 'c', '2': 'b', (1, 2): 'd'}"],
  ["('a😀b'[1], 'a😀b' | length, 'abcde'[::-2], [1, 2, 3][-2:])", "('😀', 3, 'eca', [2, 3])"],
  ["'%s|%05.1f|%-3d|%x' % ('a', 2.25, 7, 255)", 'a|002.2|7  |ff'],
  ["'{0:>4}|{n:,}|{0!r}|{{}}'.format('a', n=1234567)", "   a|1,234,567|'a'|{}"],
  [
    "(' a  b '.split(), 'a,b,c'.rsplit(',', 1), 'xax'.strip('x'), '-5'.zfill(4))",
    "(['a', 'b'], ['a,b', 'c'], 'a', '-005')",
  ],
  ["({'a': none}.get('a', 1), {'items': 1}['items'], {'a': 1}.items() | list)", "(None, 1, [('a', 1)])"],
  ["['b', 'A', 'a'] | sort + ['b', 'B'] | unique | list", "['A', 'a', 'b', 'b']"],
  ["[{'k': 1}, {'k': 2}, {}] | selectattr('k', 'defined') | map(attribute='k') | sum", '3'],
  ["[{'k': 2}, {'k': 1}, {'k': 2}] | groupby('k') | map(attribute='list') | map('length') | list", '[1, 2]'],
  ["(2.5 | round, '3.9' | int, 'x' | int(7), 'ff' | int(base=16), 1 | float)", '(2.0, 3, 7, 255, 1.0)'],
  ["(missing | default(1), none | default(1), '' | default(1, true))", '(1, None, 1)'],
  ["'a\\n\\nb' | indent(2)", 'a\n\n  b'],
  ["{'b': 1.0, 'a': '<é'} | tojson", '{"a": "\\u003c\\u00e9", "b": 1.0}'],
  ['range(5) | batch(2, 0) | list', '[[0, 1], [2, 3], [4, 0]]'],
  ["re.sub('(?P<w>\\\\w+)-(\\\\d)', '\\\\2\\\\g<w>', 'é-1 b-2')", '1é 2b'],
  [
    "(re.findall('a(.)', 'abac'), re.match('b', 'ab'), re.search('B$', 'ab\\n', re.I).span())",
    "(['b', 'c'], None, (1, 2))",
  ],
  ['datetime.date(2024, 3, 1) - datetime.timedelta(days=1)', '2024-02-29'],
  ["datetime.datetime.strptime('3 Feb 2021', '%d %b %Y').strftime('%A %j')", 'Wednesday 034'],
  ['datetime.date(2024, 1, 3) - datetime.date(2024, 1, 1)', '2 days, 0:00:00'],
  ["itertools.product('ab', [1]) | list", "[('a', 1), ('b', 1)]"],
])('{{ %s }} is %j', (expression, expected) => expect(render(`{{ ${expression} }}`)).toBe(expected));

test("reads the host's clock, in any zone", () => {
  expect(render('{{ datetime.datetime.now(pytz.utc).isoformat() }}')).toBe('2024-03-10T12:30:45+00:00');
  const newYork = "pytz.timezone('America/New_York')";
  expect(render(`{{ datetime.datetime.now(${newYork}).strftime('%H:%M %Z') }}`)).toBe('08:30 EDT');
  expect(render(`{{ ${newYork}.localize(datetime.datetime(2024, 1, 1)) }}`)).toBe('2024-01-01 00:00:00-05:00');
});

test.each([
  ['a\n{% if x %}\nb', 'syntax', 2, 'no {% endif %}'],
  ['\n\n{{ 1 + }}', 'syntax', 3, 'Expected an expression'],
  ['{% for a in b %}\n{% endif %}', 'syntax', 2, "ends with 'endfor'"],
  ['{# open', 'syntax', 1, 'no closing #}'],
  ['{% break %}', 'syntax', 1, 'outside any loop'],
  ['\n{{ missing.a }}', 'runtime', 2, "'missing' is undefined"],
  ["{{ 'a' + 1 }}", 'runtime', 1, "'str' and 'int'"],
  ['{{ 1 | nope }}', 'runtime', 1, "no filter named 'nope'"],
  ['{{ return(1) }}', 'runtime', 1, 'only inside a macro'],
  ['{{ datetime.date(2023, 2, 29) }}', 'runtime', 1, 'day is out of range'],
  ["{{ re.search('a(?=b)', 'ab') }}", 'unsupported', 1, 'linear time'],
  ["{% include 'a' %}", 'unsupported', 1, 'include'],
])('%j is a %s error on line %d', (source, kind, line, message) => {
  expect(errorOf(source)).toMatchObject({ kind, line, file: 'model.sql', message: expect.stringContaining(message) });
});
