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
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Self::bad_token());
        }
        let size = if size == 0 { DEFAULT_SIZE } else { size.min(MAX_SIZE) };
        Ok(Self { size: size as usize, after: token })
    }

    fn bad_token() -> ApiError {
        invalid("the page's token is not one that this list gave")
    }

    /// How many items to fetch. One item more than the page holds shows whether there is another page.
    pub fn limit(&self) -> i64 {
        self.size as i64 + 1
    }

    /// For a list that is ordered by a sequence number, downwards.
    pub fn sequence_in(token: &str) -> Result<i64> {
        if token.is_empty() { Ok(i64::MAX) } else { token.parse().map_err(|_| Self::bad_token()) }
    }

    /// Like [`Page::split`], for a list of which only some items are `visible`. `fetch` gives [`Page::limit`] items that
    /// follow a key. The next page's token is never the key of an item that is left out.
    pub fn fill<T>(
        &self,
        mut fetch: impl FnMut(&str) -> Result<Vec<T>>,
        key: impl Fn(&T) -> String,
        visible: impl Fn(&T) -> bool,
    ) -> Result<(Vec<T>, String)> {
        let mut items = Vec::new();
        let mut after = self.after.clone();
        loop {
            let fetched = fetch(&after)?;
            let last = fetched.get(self.size).map(&key);
            items.extend(fetched.into_iter().filter(&visible));
            match last {
                Some(last) if items.len() <= self.size => after = last,
                _ => break,
            }
        }
        let (items, next) = self.split(items, key);
        Ok((items.collect(), next))
    }

    /// Returns the page's items, and the next page's token.
    pub fn split<T>(&self, mut items: Vec<T>, key: impl Fn(&T) -> String) -> (impl Iterator<Item = T>, String) {
        let next = if items.len() > self.size { key(&items[self.size - 1]) } else { String::new() };
        items.truncate(self.size);
        (items.into_iter(), next)
    }
}
