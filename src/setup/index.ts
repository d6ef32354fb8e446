export { grantStatements } from '../connectors/snowflake/grants.js';
export { EnvFile } from '../project/settings/env-file.js';
export { type InitRequest, initSettings, SCHEMA_LINE } from './init.js';
export { MAX_COMMITS } from './merged-changes.js';
export { type Replay, replayChanges, type ReplayedChange } from './replay.js';
