//! The private Postgres of `muster dev` and the tests.
