//! Tests of the real binary. Those marked as ignored need what `.ci/run` installs.
#![allow(clippy::unwrap_used, reason = "in a test, a panic is the failure")]

mod action;
mod board;
mod check;
mod cli;
mod docs;
mod init;
mod measure;
mod profile;
mod real_clients;
mod record;
mod release;
mod stack;
mod support;
mod trial;
mod whole_outputs;
