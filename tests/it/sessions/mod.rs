//! A session from its creation to its end: settings, seats, leases and addresses.

mod addresses;
mod joining;
mod leases;
mod lifecycle;
mod moving;
mod polling;
mod races;
mod rallyhere;
mod roster;
mod settings;
mod visibility;
mod waiting;
