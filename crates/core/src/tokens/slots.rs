//! Where a token stands in the table of the vocabulary. `build.rs` writes the table by the same rule.

/// A slot holds a rank in this many bits, and a part of the token's hash above them.
pub const RANK_BITS: u32 = 18;
pub const SLOT_COUNT: usize = 1 << 19;
pub const EMPTY_SLOT: u32 = u32::MAX;

/// The slots to try in turn, and the part of the hash that the token's own slot has.
pub fn slots_and_tag(token: &[u8]) -> (impl Iterator<Item = usize> + use<>, u32) {
    // This is FNV-1a, which is the same on the system that builds and on the one that runs.
    let hash = token.iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3)
    });
    let first = (hash ^ (hash >> 32)) as usize % SLOT_COUNT;
    let slots = (first..).map(|slot| slot % SLOT_COUNT);
    (slots, (hash >> 32) as u32 >> RANK_BITS)
}
