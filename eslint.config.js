import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', 'coverage'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  {
    ignores: ['src/connectors/snowflake/driver.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            ':matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, CallExpression) > Literal[value=/^snowflake-sdk/]',
          message: 'Importing snowflake-sdk probes cloud metadata addresses. Use src/connectors/snowflake/driver.ts.',
        },
      ],
    },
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
