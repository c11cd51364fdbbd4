//! The JSON that we publish and store. Keys may be added, but never renamed or removed.

/// Writes `From<&Working> for Published`. As in a struct's literal, a field that is only named takes
/// the value of that name. The compiler then says when the two types have moved apart.
#[macro_export]
macro_rules! copy_fields {
    ($value:ident: $from:ty => $to:ty { $($field:ident $(: $own:expr)?),* $(,)? }) => {
        impl From<&$from> for $to {
            fn from($value: &$from) -> Self {
                Self { $($field: $crate::copy_fields!($value.$field $(, $own)?)),* }
            }
        }
    };
    ($value:ident.$field:ident) => { $value.$field.clone().into() };
    ($value:ident.$field:ident, $own:expr) => { $own };
}

pub mod advice;
pub mod badge;
pub mod changes;
pub mod clients;
pub mod cost;
pub mod estimate;
pub mod history;
pub mod layout;
pub mod limits;
mod locating;
pub mod masking;
pub mod measurement;
pub mod profile;
pub mod report;
pub mod sizes;
pub mod tasks;
pub mod usage;
pub mod violations;

/// The published form of each item.
pub fn converted<'a, Working, Published: From<&'a Working>>(
    items: &'a [Working],
) -> Vec<Published> {
    items.iter().map(Published::from).collect()
}

/// Each item as the sentence that it stands for.
pub fn sentences(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
