export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

const KEY = 'callisto-theme';

export const savedTheme = (): Theme => THEMES.find((theme) => theme === localStorage.getItem(KEY)) ?? 'system';

export function restoreTheme(): void {
  document.documentElement.dataset.theme = savedTheme();
}

export function saveTheme(theme: Theme): void {
  localStorage.setItem(KEY, theme);
  restoreTheme();
}
