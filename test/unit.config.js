import base from '../jest.config.js';

/** The core, which takes values and returns values. These tests need no build, and start no process. */
const FOLDERS = ['jinja', 'sql', 'dbt', 'impact', 'report'];

export default { ...base, rootDir: '..', roots: FOLDERS.map((folder) => `<rootDir>/test/${folder}`) };
