//! What an operator does and meets: failures, guards, moves, imports, lookups, saved plans, and copies of state.

mod claims;
mod cluster;
mod command_line;
mod consent;
mod encryption;
mod failures;
mod format_2;
mod lifecycle;
mod lookups;
mod maintenance;
mod older_formats;
mod outputs;
mod postgres;
mod postgres_access;
mod postgres_tls;
mod process;
mod random_failures;
mod recipes;
mod rendering;
mod rules;
mod saved_plans;
mod signals;
mod sqlite;
mod sqlite_lock;
mod targets;
mod versions;
