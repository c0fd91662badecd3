//! Finding sessions: filters, order, pages, facets and explanations. Nothing here does I/O.
//!
//! A [`SearchRequest`] is checked into a [`Query`], which can judge one session, or be run on an [`Index`].

mod budget;
mod cursor;
mod digest;
mod explain;
mod field;
mod filter;
mod index;
mod order;
mod pings;
mod query;
mod quoting;
mod request;
#[cfg(test)]
mod tests;
mod value;

pub use self::{
    explain::Reason,
    index::{FacetCount, Index, Page},
    pings::Pings,
    query::Query,
    request::{CommaList, SearchRequest},
};
