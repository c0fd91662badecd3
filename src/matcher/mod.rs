//! Tickets, rules and the time go in; proposed matches come out. No I/O.
