//! The commands that run a server, as someone at a shell meets them.

mod dev;
mod mistakes;
mod serve;
