export const EXIT = { done: 0, verdictReached: 1, problemFound: 1, badInput: 2, internalError: 3 } as const;
