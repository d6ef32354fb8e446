import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { write } from '../../test/support/repository.js';
import { CHECKOUT, run, scratch, TOOLS } from './machine.js';

const read = (file: string) => fs.readFileSync(path.join(CHECKOUT, file), 'utf8');

test.each(['pull_request', 'pull_request_target'])('actionlint accepts the example workflow on %s', (trigger) => {
  const input = read('examples/github-actions.yml').replace('  pull_request:', `  ${trigger}:`);
  expect(run([`${TOOLS}/actionlint`, '-shellcheck', `${TOOLS}/shellcheck`, '-'], { input })).toBe('');
});

test('Compose accepts its file, and keeps the data in a volume whatever .env says', () => {
  const cwd = write(scratch(), {
    'docker-compose.yml': read('docker-compose.yml'),
    '.env': 'APP_ID=12345\nHOST=localhost\nPORT=8080\nCALLISTO_DATA_DIR=./data\n',
  });
  const { services } = JSON.parse(run([`${TOOLS}/docker-compose`, 'config', '--format', 'json'], { cwd }));
  expect(services.callisto).toMatchObject({
    environment: { APP_ID: '12345', HOST: '0.0.0.0', PORT: '3000', CALLISTO_DATA_DIR: '/data' },
    ports: [{ host_ip: '127.0.0.1', target: 3000 }],
    volumes: [{ type: 'volume', target: '/data' }],
    healthcheck: { test: expect.arrayContaining(['CMD']) },
  });
});
