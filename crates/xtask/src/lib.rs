//! Developer tasks, one module for each area. Tests use the same build steps as the tasks.

pub mod bench;
pub mod bindings;
pub mod checks;
pub mod cli;
pub mod firmware;
pub mod library;
pub mod native;
pub mod notices;
pub mod project;
pub mod redis;
pub mod systems;
pub mod tools;
pub mod web;
