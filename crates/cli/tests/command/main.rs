//! The command, run from a shell as its users run it.

#![cfg(unix)]

mod bare;
mod blocklists;
mod busy_files;
mod dedup;
mod filters;
mod fixed_lists;
mod foreign;
mod in_place;
mod joins;
mod keys;
mod manual;
mod options;
mod outputs;
mod parquet_lists;
mod patches;
mod plans;
mod refusals;
mod replay;
mod shared;
mod shell;
mod signing;
mod streams;
mod tuples;
mod updates;
