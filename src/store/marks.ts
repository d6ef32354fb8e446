import type { Store } from './database.js';

/** How far each of the server's recurring tasks has got, in milliseconds since the epoch. */
export class Marks {
  constructor(private readonly store: Store) {}

  async get(name: string): Promise<number | undefined> {
    return (await this.store.selectFrom('marks').select('at').where('name', '=', name).executeTakeFirst())?.at;
  }

  async set(name: string, at: number): Promise<void> {
    await this.store
      .insertInto('marks')
      .values({ name, at })
      .onConflict((conflict) => conflict.doUpdateSet({ at }))
      .execute();
  }
}
