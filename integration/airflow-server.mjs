import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const START_SECONDS = 300;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real Airflow in `home`, on loopback and with no telemetry, that has run the `nightly` DAG once. */
export async function startAirflow(home) {
  const bin = path.join(process.env.AIRFLOW_PREFIX, 'bin');
  const [port, password] = [await freePort(), randomUUID()];
  const url = `http://127.0.0.1:${port}`;
  const passwords = path.join(home, 'passwords.json');
  fs.writeFileSync(passwords, JSON.stringify({ callisto: password }));
  const env = {
    PATH: `${bin}${path.delimiter}${process.env.PATH}`,
    HOME: home,
    PYTHONPYCACHEPREFIX: path.join(process.env.AIRFLOW_PREFIX, 'pycache'),
    DO_NOT_TRACK: 'true',
    SCARF_ANALYTICS: 'false',
    AIRFLOW_HOME: home,
    AIRFLOW__API__HOST: '127.0.0.1',
    AIRFLOW__API__PORT: String(port),
    AIRFLOW__API__BASE_URL: url,
    AIRFLOW__API__WORKERS: '1',
    // So that four tasks take two pages.
    AIRFLOW__API__MAXIMUM_PAGE_LIMIT: '3',
    AIRFLOW__CORE__DAGS_FOLDER: fileURLToPath(new URL('dags', import.meta.url)),
    AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT: String(START_SECONDS),
    AIRFLOW__CORE__LOAD_EXAMPLES: 'False',
    AIRFLOW__CORE__HOSTNAME_CALLABLE: 'socket.gethostname',
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: 'callisto:viewer',
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: passwords,
    AIRFLOW__METRICS__STATSD_ON: 'False',
    AIRFLOW__METRICS__OTEL_ON: 'False',
    AIRFLOW__TRACES__OTEL_ON: 'False',
    AIRFLOW__SENTRY__SENTRY_ON: 'False',
  };
  const logFile = path.join(home, 'airflow.log');
  const log = fs.openSync(logFile, 'a');
  const airflow = path.join(bin, 'airflow');
  execFileSync(airflow, ['db', 'migrate'], { env, stdio: 'pipe' });
  execFileSync(airflow, ['dags', 'reserialize'], { env, stdio: 'pipe' });
  const options = { env, stdio: ['ignore', log, log] };
  // The DAG is meant to fail, so its exit status says nothing.
  spawnSync(airflow, ['dags', 'test', 'nightly'], { ...options, timeout: START_SECONDS * 1000 });

  const server = spawn(airflow, ['api-server'], options);
  const exited = once(server, 'exit');
  const stop = () => (server.kill(), exited);
  for (let waited = 0; waited < START_SECONDS && server.exitCode === null; waited++) {
    if (await fetch(`${url}/api/v2/version`).catch(() => false)) return { url, password, stop };
    await sleep(1000);
  }
  await stop();
  throw new Error(`Airflow did not start:\n${fs.readFileSync(logFile, 'utf8').slice(-4000)}`);
}
