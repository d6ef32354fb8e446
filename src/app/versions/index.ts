export { compareVersions, listVersions } from './versions.js';
