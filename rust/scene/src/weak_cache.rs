//! A cache whose values live only as long as something else holds them.

use std::hash::Hash;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

pub struct WeakCache<Key, Value>(FxHashMap<Key, Weak<Value>>);

impl<Key, Value> Default for WeakCache<Key, Value> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Key: Eq + Hash, Value> WeakCache<Key, Value> {
    pub fn get(&self, key: &Key) -> Option<Rc<Value>> {
        self.0.get(key)?.upgrade()
    }

    pub fn values(&self) -> impl Iterator<Item = Rc<Value>> {
        self.0.values().filter_map(Weak::upgrade)
    }

    /// Drops the stored key now, and not at the next cleanup, if its value has expired.
    pub fn remove_if_expired(&mut self, key: &Key) {
        if self.get(key).is_none() {
            self.0.remove(key);
        }
    }

    /// Expired entries are removed whenever the table is full, and the capacity is then doubled to amortize that.
    pub fn insert(&mut self, key: Key, value: Value) -> Rc<Value> {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, value| value.strong_count() > 0);
            self.0.reserve(self.0.len());
        }
        let value = Rc::new(value);
        self.0.insert(key, Rc::downgrade(&value));
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_values_that_are_held() {
        let mut cache = WeakCache::default();
        let held = cache.insert(0, "held");
        for key in 1..1000 {
            cache.insert(key, "dropped");
        }
        assert_eq!(cache.get(&0), Some(held));
        assert_eq!(cache.get(&999), None);
        assert!(cache.0.len() < 16);
    }
}
