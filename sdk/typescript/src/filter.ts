/** Builds search filters as JSON, so that a player's text is never parsed as part of one. */

type Scalar = string | number | boolean;

export type Filter =
  { field: string; op: string; value?: Scalar | Scalar[] } | { all: Filter[] } | { any: Filter[] } | { not: Filter };

export interface Field {
  eq(value: Scalar): Filter;
  ne(value: Scalar): Filter;
  lt(value: Scalar): Filter;
  lte(value: Scalar): Filter;
  gt(value: Scalar): Filter;
  gte(value: Scalar): Filter;
  in(values: Scalar[]): Filter;
  notIn(values: Scalar[]): Filter;
  /** Part of a string, ignoring case, or a member of a list. */
  contains(text: string): Filter;
  exists(): Filter;
}

/** A field of the listing, such as `region`, `player_count` or `host.name`. */
export function field(name: string): Field {
  const compare =
    (op: string) =>
    (value?: Scalar | Scalar[]): Filter => ({ field: name, op, value });
  return {
    eq: compare("eq"),
    ne: compare("ne"),
    lt: compare("lt"),
    lte: compare("lte"),
    gt: compare("gt"),
    gte: compare("gte"),
    in: compare("in"),
    notIn: compare("not_in"),
    contains: compare("contains"),
    exists: compare("exists"),
  };
}

/** One of the session's `attributes`. */
export function attribute(key: string): Field {
  return field(`attributes.${key}`);
}

export function all(...filters: Filter[]): Filter {
  return { all: filters };
}

export function any(...filters: Filter[]): Filter {
  return { any: filters };
}

export function not(filter: Filter): Filter {
  return { not: filter };
}
