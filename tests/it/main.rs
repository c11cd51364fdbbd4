//! Tests of the real binary. Those marked as ignored need what `.ci/run` installs.
#![allow(clippy::unwrap_used, reason = "in a test, a panic is the failure")]

mod against;
mod baselines;
mod breaking;
mod budgets;
mod cli;
mod client_configs;
mod clients;
mod comments;
mod config;
mod containers;
mod corpus;
mod events;
mod histories;
mod http;
mod init;
mod layouts;
mod limits;
mod one_gate;
mod profile;
mod publishing;
mod quiet_comments;
mod real;
mod real_clients;
mod release;
mod saved_lists;
mod secrets;
mod site;
mod source_lines;
mod stack;
mod stdio;
mod story;
mod support;
mod sweep;
mod upstream;
mod verdicts;
