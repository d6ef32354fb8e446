/** The tables of callisto.sqlite, as the migrations leave them. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface Schema {}
