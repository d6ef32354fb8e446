import { Compass } from 'lucide-react';
import { Link, useRouteError } from 'react-router';
import { Empty, Failure } from '../parts/states.js';

export function NoSuchPage({ title = 'There is no such page', children = 'The address may be mistyped.' }) {
  return (
    <Empty icon={Compass} title={title}>
      <title>Not found · Callisto</title>
      <p>{children}</p>
      <Link className="button" to="/">
        Go to the start
      </Link>
    </Empty>
  );
}

export function Crash() {
  const error = useRouteError();
  return <Failure error={error instanceof Error ? error : new Error(String(error))} retry={() => location.reload()} />;
}
