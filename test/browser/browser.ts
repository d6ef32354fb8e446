import { existsSync } from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { type Browser, type BrowserContextOptions, chromium, type Locator } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];
const PATIENCE_MS = 45_000;

export const PHONE = { viewport: { width: 390, height: 800 } };

function chromiumOnPath(): string {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const found = NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
  if (!found) throw new Error(`The browser tests need one of ${NAMES.join(', ')} on PATH.`);
  return found;
}

let browser: Browser;
const faults: string[] = [];

beforeAll(async () => {
  browser = await chromium.launch({ executablePath: chromiumOnPath(), args: QUIET });
});

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(faults.splice(0)).toEqual([]);
});

afterAll(() => browser?.close());

/** A new visitor. A script's error, a breach of the security policy, a dialog or a request beyond loopback fails the test. */
export async function visit(address: string, options: BrowserContextOptions = {}) {
  const permissions = ['clipboard-read', 'clipboard-write'];
  const context = await browser.newContext({ viewport: { width: 1366, height: 800 }, permissions, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  await context.route(
    ({ hostname }) => hostname !== '127.0.0.1',
    (route) => {
      faults.push(`Asked for ${route.request().url()}`);
      return route.abort();
    },
  );
  const page = await context.newPage();
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on('console', (message) => {
    // A refusal that a test provokes is logged too.
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      faults.push(message.text());
  });
  page.on('dialog', (dialog) => {
    faults.push(`Opened a dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(address);
  return page;
}

/** Waits for it, and gives what it shows on one line. */
export const textOf = async (locator: Locator) => (await locator.innerText()).replace(/\s+/g, ' ').trim();

export const settled = (page) =>
  page.waitForFunction(
    () => document.querySelector('main h1, main h2') && !document.querySelector('.loading, [aria-busy=true]'),
  );

export const clipboardOf = (page): Promise<string> => page.evaluate(() => navigator.clipboard.readText());
