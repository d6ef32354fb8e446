import { ConnectorError } from '../connector.js';

export type Credentials = { readonly token: string } | { readonly username: string; readonly password: string };

export interface AirflowConfig {
  /** Without a slash at the end. */
  readonly url: string;
  readonly credentials: Credentials;
}

function addressOf(written: string): string {
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new ConnectorError(
      "CALLISTO_AIRFLOW_URL must be the address of Airflow's web server, from http:// or https://, with no password in it.",
    );
  }
  return url.origin + url.pathname.replace(/(\/api\/v[12]|\/home)?\/*$/, '');
}

export function readAirflowConfig(env: NodeJS.ProcessEnv): AirflowConfig {
  const url = addressOf(env.CALLISTO_AIRFLOW_URL?.trim() ?? '');
  const token = env.CALLISTO_AIRFLOW_TOKEN?.trim();
  const username = env.CALLISTO_AIRFLOW_USERNAME?.trim();
  const password = env.CALLISTO_AIRFLOW_PASSWORD;
  if (token) return { url, credentials: { token } };
  if (username && password) return { url, credentials: { username, password } };
  throw new ConnectorError('Set CALLISTO_AIRFLOW_USERNAME and CALLISTO_AIRFLOW_PASSWORD, or CALLISTO_AIRFLOW_TOKEN.');
}
