export { askInPullRequest, settingsAt } from './pull-request.js';
export { askRepository, type IndexedRepository, indexedRepositories } from './repositories.js';
export { type Draft, readQuestionLimit, TURN, Turns } from './turns.js';
