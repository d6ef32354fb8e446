import { expect, test } from '@jest/globals';
import { fetchOnlyFrom } from '../../src/github/fetch.js';
import { GitHubDouble } from '../support/github/double.js';

test('no request leaves for another origin', async () => {
  const [github, other] = await Promise.all([GitHubDouble.start(), GitHubDouble.start()]);
  try {
    const fetchFromGitHub = fetchOnlyFrom(`${github.origin}/api/v3`);
    expect((await fetchFromGitHub(`${github.origin}/api/v3/app`)).status).toBe(401);
    await expect(fetchFromGitHub(`${other.origin}/api/v3/app`)).rejects.toThrow('Refused');
    expect(other.requests).toEqual([]);
  } finally {
    await Promise.all([github.stop(), other.stop()]);
  }
});
