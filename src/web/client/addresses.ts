import { useSearchParams } from 'react-router';
import { type Query, withQuery } from './api/http.js';
import { useRepository } from './api/repository.js';

export const repositoryPath = (id: string): string => `/r/${encodeURIComponent(id)}`;

/** The address of a page of the open repository. */
export function usePageAddress(): (page: string, query?: Query) => string {
  const { repository } = useRepository();
  return (page, query) => withQuery(`${repositoryPath(repository.id)}/${page}`, query);
}

/** A page keeps all its state in its address, so that any view can be shared. */
export function useAddressState() {
  const [params, setParams] = useSearchParams();
  return {
    get: (name: string): string | undefined => params.get(name) || undefined,
    all: (name: string): string[] => params.getAll(name),
    /** Changes those named, and keeps the rest. */
    set: (changes: Query, options?: { readonly replace?: boolean }): void => {
      // The address changes before the page is drawn again, so a second change in between must start from it.
      const current = new URLSearchParams(location.search);
      const kept = Object.fromEntries([...current.keys()].map((name) => [name, current.getAll(name)]));
      setParams(withQuery('', { ...kept, ...changes }), { ...options, preventScrollReset: true, flushSync: true });
    },
  };
}
