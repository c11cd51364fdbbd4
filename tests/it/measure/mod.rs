//! Getting a tool list, from a server or a file.

pub mod corpus;
pub mod http;
pub mod real_servers;
pub mod saved_lists;
pub mod size_limits;
pub mod stdio;
pub mod users_files;
