//! Finding sessions: filters, the index, order, cursors and explanations. No I/O.
