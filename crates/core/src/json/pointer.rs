//! JSON pointers (RFC 6901).

use std::borrow::Cow;

use super::Json;
use crate::size_limits::POINTER_BYTES;

/// The pointer to the member `key` of the value at `parent`.
pub fn child(parent: &str, key: &str) -> String {
    // Every walk over a schema comes here for each key, and few keys need escaping.
    if key.contains(['~', '/']) {
        [parent, "/", &key.replace('~', "~0").replace('/', "~1")].concat()
    } else {
        [parent, "/", key].concat()
    }
}

/// The pointer to a member, unless it would be longer than the limit on pointers.
pub fn short_child(parent: &str, key: &str) -> Option<String> {
    (parent.len() + key.len() < POINTER_BYTES).then(|| child(parent, key))
}

pub fn keys(pointer: &str) -> impl Iterator<Item = String> {
    borrowed_keys(pointer).map(Cow::into_owned)
}

fn borrowed_keys(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    pointer.split('/').skip(1).map(|key| {
        if key.contains('~') {
            key.replace("~1", "/").replace("~0", "~").into()
        } else {
            key.into()
        }
    })
}

/// The pointer within a `$ref` such as `#/$defs/a%20b`; `None` for an anchor or another document.
pub fn from_reference(reference: &str) -> Option<String> {
    let pointer = percent_encoding::percent_decode_str(reference.strip_prefix('#')?)
        .decode_utf8()
        .ok()?;
    (pointer.is_empty() || pointer.starts_with('/')).then(|| pointer.into_owned())
}

/// Whether `pointer` is `ancestor` or lies within it.
pub fn is_within(pointer: &str, ancestor: &str) -> bool {
    pointer
        .strip_prefix(ancestor)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Json {
    pub fn at(&self, pointer: &str) -> Option<&Json> {
        borrowed_keys(pointer).try_fold(self, |value, key| match value {
            Json::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => value.get(&key),
        })
    }

    pub fn at_mut(&mut self, pointer: &str) -> Option<&mut Json> {
        borrowed_keys(pointer).try_fold(self, |value, key| match value {
            Json::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
            _ => value.as_object_mut()?.get_mut(&*key),
        })
    }

    /// Removes the object member at `pointer`, if there is one.
    pub fn remove_at(&mut self, pointer: &str) {
        if let (Some((parent, _)), Some(key)) = (pointer.rsplit_once('/'), keys(pointer).last()) {
            self.at_mut(parent).and_then(|parent| parent.take(&key));
        }
    }
}
