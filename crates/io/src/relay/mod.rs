//! Standing between a client and a server on stdio, so that neither can tell.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub use system::{end_as, through, to_socket};

/// Each comes with the time since the start of 1970.
pub enum Heard {
    FromClient(Vec<u8>, Duration),
    FromServer(Vec<u8>, Duration),
    End(Duration),
}

fn now() -> Duration {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
}
