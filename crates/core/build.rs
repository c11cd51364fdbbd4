//! Writes the `o200k_base` vocabulary in a form that needs no loading. Building tiktoken's own
//! tables would take longer than all else in a run, and slow down the server's start.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this runs only in the build"
)]

#[path = "src/tokens/slots.rs"]
mod slots;

use std::error::Error;
use std::path::PathBuf;

use slots::{EMPTY_SLOT, RANK_BITS, SLOT_COUNT, slots_and_tag};

/// The ranks from here on are special tokens, whose text counts as ordinary text.
const ORDINARY_TOKENS: u32 = 199_998;

fn main() -> Result<(), Box<dyn Error>> {
    let encoding = tiktoken_rs::o200k_base()?;
    let mut table = vec![EMPTY_SLOT; SLOT_COUNT];
    let (mut tokens, mut starts) = (Vec::new(), vec![0]);
    for rank in 0..ORDINARY_TOKENS {
        let token = encoding.decode_bytes(&[rank])?;
        let (mut slots, tag) = slots_and_tag(&token);
        let free = slots.find(|slot| table[*slot] == EMPTY_SLOT);
        table[free.ok_or("the table is full")?] = (tag << RANK_BITS) | rank;
        tokens.extend(token);
        starts.push(u32::try_from(tokens.len())?);
    }
    let bytes = |numbers: Vec<u32>| Vec::from_iter(numbers.into_iter().flat_map(u32::to_le_bytes));
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(folder.join("o200k.slots"), bytes(table))?;
    std::fs::write(folder.join("o200k.starts"), bytes(starts))?;
    std::fs::write(folder.join("o200k.tokens"), tokens)?;
    std::fs::write(
        folder.join("o200k.pattern"),
        tiktoken_rs::O200K_BASE_PAT_STR,
    )?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
