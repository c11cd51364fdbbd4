//! How a list arrived, as measurements and the history store it.

use serde::{Deserialize, Serialize};

use crate::list::observation;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Delivery {
    first_page_size: Option<usize>,
    ends_with_null_cursor: bool,
    lacks_tools_capability: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    refuses_initialize: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    holds_variants: bool,
}

impl Delivery {
    /// The usual delivery is not stored.
    pub fn is_usual(&self) -> bool {
        *self == Self::default()
    }
}

copy_fields! { delivery: observation::Delivery => Delivery {
    first_page_size, ends_with_null_cursor, lacks_tools_capability, refuses_initialize, holds_variants,
}}

copy_fields! { stored: Delivery => observation::Delivery {
    first_page_size, ends_with_null_cursor, lacks_tools_capability, refuses_initialize, holds_variants,
}}
