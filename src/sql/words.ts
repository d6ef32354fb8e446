/** The words of one space-separated text, which keeps long vocabularies readable. */
export const words = (text: string): string[] => text.trim().split(/\s+/);

export const wordSet = (text: string): ReadonlySet<string> => new Set(words(text));
