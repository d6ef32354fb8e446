import { FolderGit2 } from 'lucide-react';
import { Navigate, Outlet, ScrollRestoration, useOutletContext } from 'react-router';
import { repositoryPath } from '../addresses.js';
import { type Session, useSessionQuery } from '../api/session.js';
import { Empty, Failure, Loading } from '../parts/states.js';
import { SignIn, SignOut } from './sign-in.js';

export function Entrance() {
  const { data: session, error, refetch } = useSessionQuery();
  if (!session) return error ? <Failure error={error} retry={refetch} /> : <Loading what="Loading Callisto" />;
  if (!session.viewer) return <SignIn methods={session.signIn} />;
  return (
    <>
      <Outlet context={session} />
      <ScrollRestoration />
    </>
  );
}

export function FirstRepository() {
  const { repositories, viewer } = useOutletContext<Session>();
  const [first] = repositories;
  if (first) return <Navigate to={`${repositoryPath(first.id)}/investigate`} replace />;
  return (
    <Empty icon={FolderGit2} title="No repositories yet">
      <title>Callisto</title>
      <p>Install the GitHub App on a dbt repository that you can read, and it will appear here.</p>
      <SignOut name={viewer?.name ?? ''} />
    </Empty>
  );
}
