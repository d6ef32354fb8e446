import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';

const SNOWFLAKE_SDK = {
  selector:
    ':matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, CallExpression) > Literal[value=/^snowflake-sdk/]',
  message: 'Importing snowflake-sdk probes cloud metadata addresses. Use src/connectors/snowflake/driver.ts.',
};

const dialects = readdirSync(new URL('src/sql/dialects', import.meta.url))
  .filter((name) => !name.includes('.'))
  .join('|');
const name = `Literal[value=/^(${dialects})$/]`;
const entry = `Property[key.name=/^(${dialects})$/]`;

const DIALECT_TEST = {
  selector: [
    // A run's `origin` names a connector, which may be named after a warehouse.
    `BinaryExpression:not([left.name='origin'], [left.property.name='origin']) > ${name}`,
    `SwitchCase > ${name}`,
    `MemberExpression > ArrayExpression > ${name}`,
    `CallExpression[callee.property.name=/^(includes|has|startsWith)$/] > ${name}`,
    `ArrayExpression > ${name} ~ ${name}`,
    `VariableDeclarator:has(TSTypeReference[typeName.name='DialectName']) > ArrayExpression > ${name}`,
    `ObjectExpression > ${entry} ~ ${entry}`,
    `Literal[regex.pattern=/(${dialects})[|](${dialects})/]`,
    `TemplateElement[value.raw=/(${dialects})[|](${dialects})/]`,
  ].join(', '),
  message:
    "A test of a dialect's name sends every new dialect down the `else`. Add a trait in src/sql/dialects/traits.ts.",
};

export default defineConfig(
  { ignores: ['dist', 'coverage'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  {
    ignores: ['src/connectors/snowflake/driver.ts'],
    rules: {
      'no-restricted-syntax': ['error', SNOWFLAKE_SDK],
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    ignores: ['src/connectors/snowflake/driver.ts', 'src/sql/dialects/**'],
    rules: { 'no-restricted-syntax': ['error', SNOWFLAKE_SDK, DIALECT_TEST] },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    // These read the environment for everyone else, or prepare it for a child process or a driver.
    ignores: [
      'src/environment/schema.ts',
      'src/secrets/variables.ts',
      'src/git/run.ts',
      'src/connectors/snowflake/driver.ts',
    ],
    rules: {
      'no-restricted-properties': [
        'error',
        {
          object: 'process',
          property: 'env',
          message: 'Declare the variable in src/environment, and use readVariables.',
        },
      ],
    },
  },
  { files: ['src/web/client/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },
);
