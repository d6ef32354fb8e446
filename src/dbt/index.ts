export { parseCatalog, parseManifest } from './artifacts.js';
export { compileEstate, compileRevision } from './compile.js';
export { compileSide, productionOf } from './production.js';
export type * from './inputs.js';
export { declaredPackages, type DeclaredPackages, type PackageDeclaration } from './project/declarations.js';
export { findProjects, isRelevantFile } from './project/find.js';
