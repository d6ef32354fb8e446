import { readFileSync, readdirSync } from 'node:fs';
import Handlebars from 'handlebars';
import picocolors from 'picocolors';
import { toMarkdown } from './markdown.js';
import { oneLine, spans, visible, type Text } from './text.js';

type Format = 'markdown' | 'terminal';
export type Colour = 'red' | 'yellow' | 'magenta' | 'green' | 'bold' | 'dim';

/** Where in the layout a value stands, as set by `{{#table}}` and `{{#fenced}}`. */
interface Call {
  readonly data: { readonly place?: 'table' | 'fenced' };
}
type Block = Call & Pick<Handlebars.HelperOptions, 'fn'>;

/** Rewrites every `{{value}}` as `{{escape value}}`, so that a template cannot forget to escape, nor opt out. */
class EscapeEverything extends Handlebars.Visitor {
  override MustacheStatement(mustache: hbs.AST.MustacheStatement): void {
    mustache.params = [mustache.path];
    const { loc } = mustache;
    mustache.path = { type: 'PathExpression', data: false, depth: 0, parts: ['escape'], original: 'escape', loc };
  }
}

const compiled = new Map<Format, Record<string, Handlebars.TemplateDelegate>>();

function templatesFor(format: Format): Record<string, Handlebars.TemplateDelegate> {
  const folder = new URL(`../../templates/${format}/`, import.meta.url);
  const templates =
    compiled.get(format) ??
    Object.fromEntries(
      readdirSync(folder).map((file) => {
        const tree = Handlebars.parseWithoutProcessing(readFileSync(new URL(file, folder), 'utf8'));
        new EscapeEverything().accept(tree);
        return [file.replace(/\.hbs$/, ''), Handlebars.compile(tree, { noEscape: true })];
      }),
    );
  compiled.set(format, templates);
  return templates;
}

function render(format: Format, name: string, view: object, helpers: Handlebars.RuntimeOptions['helpers']): string {
  const partials = templatesFor(format);
  const template = partials[name];
  if (template === undefined) throw new Error(`There is no template ${format}/${name}.hbs`);
  const text = template(view, { helpers, partials });
  return `${text.replace(/\n{3,}/g, '\n\n').trim()}\n`;
}

/** Handlebars compiles a template at its first use. A server does that at start, and not while webhooks wait. */
export function compileTemplates(): void {
  for (const name of Object.keys(templatesFor('markdown'))) {
    try {
      renderMarkdownTemplate(name, {});
    } catch {
      // Some cannot run without a view, but they are compiled by then.
    }
  }
}

const placed = (place: Call['data']['place']) =>
  function (this: unknown, block: Block): string {
    return block.fn(this, { data: { ...block.data, place } });
  };

/** A value inside `{{#fenced}}` is one line that starts with a prefix of ours, so it cannot close the fence. */
export function renderMarkdownTemplate(name: string, view: object): string {
  return render('markdown', name, view, {
    table: placed('table'),
    fenced: placed('fenced'),
    escape: (text: Text | undefined, { data }: Call) =>
      data.place === 'fenced' && typeof text === 'string'
        ? visible(text)
        : toMarkdown(text ?? '', data.place === 'table'),
  });
}

export function renderTerminalTemplate(name: string, view: object, colour: boolean): string {
  const colours = picocolors.createColors(colour);
  return render('terminal', name, view, {
    fenced: placed('fenced'),
    paint(this: unknown, tone: Colour, block: Block) {
      return colours[tone](block.fn(this));
    },
    escape: (text: Text | undefined, { data }: Call) =>
      spans(text ?? '')
        .map((span) => {
          if (typeof span === 'string') return data.place === 'fenced' ? visible(span) : oneLine(span);
          return (span.kind === 'code' ? colours.cyan : colours.dim)(oneLine(span.value));
        })
        .join(''),
  });
}
