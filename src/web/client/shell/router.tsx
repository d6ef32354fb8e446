import { createBrowserRouter, Navigate } from 'react-router';
import { Loading } from '../parts/states.js';
import { Crash, NoSuchPage } from './dead-ends.js';
import { Entrance, FirstRepository } from './entrance.js';
import { RepositoryFrame } from './frame.js';

/** Each page is loaded when it is first opened, as the graph and the charts are most of the code. */
const pages = [
  { index: true, element: <Navigate to="investigate" replace /> },
  { path: 'investigate', lazy: async () => ({ Component: (await import('../investigate/page.js')).InvestigatePage }) },
  { path: 'lineage', lazy: async () => ({ Component: (await import('../lineage/page.js')).LineagePage }) },
  { path: 'runtime', lazy: async () => ({ Component: (await import('../runtime/page.js')).RuntimePage }) },
  { path: 'pulls', lazy: async () => ({ Component: (await import('../pulls/list-page.js')).PullsPage }) },
  { path: 'pulls/:pull', lazy: async () => ({ Component: (await import('../pulls/pull-page.js')).PullPage }) },
  { path: 'coverage', lazy: async () => ({ Component: (await import('../coverage/page.js')).CoveragePage }) },
  { path: '*', element: <NoSuchPage /> },
];

export const router = createBrowserRouter([
  {
    element: <Entrance />,
    errorElement: <Crash />,
    hydrateFallbackElement: <Loading what="Loading Callisto" />,
    children: [
      { index: true, element: <FirstRepository /> },
      { path: 'r/:repository', element: <RepositoryFrame />, children: [{ errorElement: <Crash />, children: pages }] },
      { path: '*', element: <NoSuchPage /> },
    ],
  },
]);
