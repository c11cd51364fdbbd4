//! How a list arrived, as measurements and the history store it.

use serde::{Deserialize, Serialize};

use crate::list::observation;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Delivery {
    first_page_size: Option<usize>,
    ends_with_null_cursor: bool,
    lacks_tools_capability: bool,
}

impl Delivery {
    /// The usual delivery is not stored.
    pub fn is_usual(&self) -> bool {
        *self == Self::default()
    }
}

impl From<observation::Delivery> for Delivery {
    fn from(delivery: observation::Delivery) -> Self {
        Self {
            first_page_size: delivery.first_page_size,
            ends_with_null_cursor: delivery.ends_with_null_cursor,
            lacks_tools_capability: delivery.lacks_tools_capability,
        }
    }
}

impl From<Delivery> for observation::Delivery {
    fn from(stored: Delivery) -> Self {
        Self {
            first_page_size: stored.first_page_size,
            ends_with_null_cursor: stored.ends_with_null_cursor,
            lacks_tools_capability: stored.lacks_tools_capability,
        }
    }
}
