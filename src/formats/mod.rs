//! The JSON that we publish and store. Keys may be added, but never renamed or removed.

pub mod advice;
pub mod badge;
pub mod changes;
pub mod clients;
pub mod cost;
mod delivery;
pub mod explanation;
pub mod history;
pub mod layout;
pub mod limits;
mod locating;
pub mod masking;
pub mod measurement;
pub mod profile;
pub mod profile_parts;
pub mod report;
pub mod result_tables;
pub mod sizes;
pub mod stack;
pub mod trend;
pub mod verify;
pub mod view;
pub mod violations;

/// The published form of each item.
pub fn converted<'a, Working, Published: From<&'a Working>>(
    items: &'a [Working],
) -> Vec<Published> {
    items.iter().map(Published::from).collect()
}

/// Each item as the sentence that it stands for.
fn sentences(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
