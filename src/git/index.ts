export { type Content, decodeText } from './content.js';
export { listFolder, pathFromRoot } from './disk.js';
export { GitError, RepositoryError } from './errors.js';
export { type Entry, listCommit, type Listing } from './listing.js';
export { mirrorPullRequest } from './mirror.js';
export {
  findDefaultBranch,
  findMergeBase,
  isIgnored,
  openRepository,
  type Repository,
  resolveCommit,
} from './repository.js';
export { runGit } from './run.js';
export { changedFiles, openTree, type Tree } from './tree.js';
export { listWorkTree } from './work-tree.js';
