const escaped = (text: string): string => text.replaceAll(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

const page = (title: string, body: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>${escaped(title)}</title>
<style>
  body { font: 16px/1.5 system-ui, sans-serif; max-width: 38rem; margin: 4rem auto; padding: 0 1rem }
  dt { font-weight: 600 }
  dd { margin: 0 0 .75rem; overflow-wrap: anywhere }
  button { font: inherit; padding: .5rem 1rem }
</style>
<h1>${escaped(title)}</h1>
${body}
</html>
`;

/** GitHub takes a manifest only from a form that the browser posts. */
export function formPage(action: string, manifest: object, facts: Readonly<Record<string, string>>): string {
  const rows = Object.entries(facts).map(([name, value]) => `<dt>${escaped(name)}</dt><dd>${escaped(value)}</dd>`);
  return page(
    'Register Callisto with GitHub',
    `<dl>${rows.join('\n')}</dl>
<p>GitHub will ask you to confirm the App's name, and then which repositories to install it on.</p>
<form method="post" action="${escaped(action)}">
<input type="hidden" name="manifest" value="${escaped(JSON.stringify(manifest))}">
<button>Continue to GitHub</button>
</form>`,
  );
}

export const messagePage = (title: string, message: string): string => page(title, `<p>${escaped(message)}</p>`);
