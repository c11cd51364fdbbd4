//! Writes the `o200k_base` vocabulary in a form that needs no loading. Building tiktoken's own
//! tables would take longer than all else in a run, and slow down the server's start.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this runs only in the build"
)]

use std::error::Error;
use std::path::PathBuf;

/// The ranks from here on are special tokens, whose text counts as ordinary text.
const ORDINARY_TOKENS: u32 = 199_998;

fn main() -> Result<(), Box<dyn Error>> {
    let encoding = tiktoken_rs::o200k_base()?;
    let mut ranks = Vec::new();
    for rank in 0..ORDINARY_TOKENS {
        ranks.push((encoding.decode_bytes(&[rank])?, u64::from(rank)));
    }
    ranks.sort();
    let ranks = fst::Map::from_iter(ranks)?;
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(folder.join("o200k.fst"), ranks.as_fst().as_bytes())?;
    std::fs::write(
        folder.join("o200k.pattern"),
        tiktoken_rs::O200K_BASE_PAT_STR,
    )?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
