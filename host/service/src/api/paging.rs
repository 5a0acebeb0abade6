//! Lists in pages. A page's token is the key of the item before it, so a list is stable while it grows.

use super::error::{ApiError, Result, invalid};
use crate::proto;

const DEFAULT_SIZE: u32 = 50;
const MAX_SIZE: u32 = 1000;

pub(super) struct Page {
    size: usize,
    pub after: String,
}

impl Page {
    pub fn new(page: Option<proto::Page>) -> Result<Self> {
        let proto::Page { size, token } = page.unwrap_or_default();
        match size {
            _ if !token.bytes().all(|byte| byte.is_ascii_graphic()) => Err(Self::unknown()),
            0 => Ok(Self { size: DEFAULT_SIZE as usize, after: token }),
            size => Ok(Self { size: size.min(MAX_SIZE) as usize, after: token }),
        }
    }

    pub fn unknown() -> ApiError {
        invalid("the page's token is not one that this list gave")
    }

    /// How many to fetch. One more than the page holds shows whether there is another.
    pub fn most(&self) -> i64 {
        self.size as i64 + 1
    }

    /// The page's items, and the next one's token.
    pub fn cut<T>(&self, mut items: Vec<T>, key: impl Fn(&T) -> String) -> (impl Iterator<Item = T>, String) {
        let next = if items.len() > self.size { key(&items[self.size - 1]) } else { String::new() };
        items.truncate(self.size);
        (items.into_iter(), next)
    }
}
