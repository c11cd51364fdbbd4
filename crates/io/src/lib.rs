//! Everything that touches the outside world: servers, GitHub, git, files and the terminal.

pub mod console;
pub mod files;
pub mod git;
pub mod github;
pub mod mcp;
pub mod net;
pub mod platform;
pub mod private;
pub mod programs;
pub mod providers;
pub mod relay;
pub mod shell;
pub mod verbose;
