import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, LoaderCircle, type LucideIcon, RotateCw, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { isNotFound } from '../api/http.js';
import { Words } from './words.js';

export const Spinner = () => <LoaderCircle className="spinner" />;

export function Loading({ what }: { readonly what: string }) {
  return (
    <div className="state loading" role="status">
      <Spinner /> {what}…
    </div>
  );
}

interface EmptyProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly children?: ReactNode;
}

export function Empty({ icon: Icon, title, children }: EmptyProps) {
  return (
    <div className="state">
      <span className="state-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Failure({ error, retry }: { readonly error: Error; readonly retry: () => unknown }) {
  const isMissing = isNotFound(error);
  return (
    <div role="alert">
      <Empty icon={isMissing ? SearchX : CircleAlert} title={isMissing ? 'Not found' : 'This could not be shown'}>
        <p>
          <Words text={error.message} />
        </p>
        {!isMissing && (
          <button className="button" onClick={() => retry()}>
            <RotateCw /> Try again
          </button>
        )}
      </Empty>
    </div>
  );
}

interface LoadedProps<Data> {
  readonly query: UseQueryResult<Data>;
  /** What is said meanwhile. */
  readonly what: string;
  readonly children: (data: Data) => ReactNode;
}

export function Loaded<Data>({ query: { data, error, refetch }, what, children }: LoadedProps<Data>) {
  if (error) return <Failure error={error} retry={refetch} />;
  return data === undefined ? <Loading what={what} /> : children(data);
}
