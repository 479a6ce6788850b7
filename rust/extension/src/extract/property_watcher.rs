//! Detects changes to an object's properties by calling their getters through raw method binds.
//!
//! A typed call checks that the object is alive, and converts and reference-counts its result, which takes many times as
//! long as the getter. A watcher checks the object once, and only compares the bits of the results. It never yields a
//! value: after a change, the caller reads the object through the typed API.
//!
//! # Safety
//!
//! Each [`Getter`] must belong to the watched object's class, and have the [`ValueType`] that Godot returns. The tables
//! and the typed constructors in [`getters`] are the only source of getters and watchers.

mod batch;
mod getters;

use std::sync::LazyLock;

use godot::prelude::*;
use godot::sys::{self, GodotFfi};
use smallvec::SmallVec;

use super::method_bind::MethodBind;
pub use batch::poll_in_batches;

/// The inline capacity fits a `MeshInstance3D` that has two surfaces.
type Words = SmallVec<u64, 25>;

#[derive(Clone, Copy)]
enum ValueType {
    /// A value of this many bytes that has no destructor.
    Plain(usize),
    /// A `Ref<T>`. The result holds a reference, so a different object cannot get the same address.
    Reference,
    /// A pointer to reference-counted data, or null if the path is empty.
    NodePath,
}

impl ValueType {
    /// A boolean, an integer, an enum, a float or an RID.
    const SCALAR: Self = Self::Plain(size_of::<u64>());

    const fn word_count(self) -> usize {
        match self {
            Self::Plain(size) => size.div_ceil(size_of::<u64>()),
            Self::Reference | Self::NodePath => 1,
        }
    }
}

/// A method that has no parameter, or one integer parameter.
#[derive(Clone, Copy)]
struct Getter {
    bind: MethodBind,
    argument: i64,
    value_type: ValueType,
    word_count: usize,
}

impl Getter {
    fn new(class: &str, method: &str, hash: u32, value_type: ValueType) -> Self {
        let bind = MethodBind::new(class, method, hash);
        Self { bind, argument: 0, value_type, word_count: value_type.word_count() }
    }

    /// # Safety
    ///
    /// `object` must be alive and of the getter's class. `result` must point to `word_count` words that are zero or hold an
    /// earlier result, which Godot assigns to.
    unsafe fn call(&self, object: sys::GDExtensionObjectPtr, argument: &i64, result: *mut u64) {
        // SAFETY: guaranteed by the caller.
        unsafe { self.bind.call(object, [argument], result) };
    }

    /// Destroys a result whose first word is `word`.
    ///
    /// # Safety
    ///
    /// `word` must be zero or come from [`Self::call`], and must not be used again.
    unsafe fn release(&self, word: u64) {
        static UNREFERENCE: LazyLock<Getter> =
            LazyLock::new(|| Getter::new("RefCounted", "unreference", 2_240_911_060, ValueType::SCALAR));
        match self.value_type {
            ValueType::Reference if word != 0 => {
                let object = std::ptr::with_exposed_provenance_mut(word as usize);
                let mut was_last_reference = 0;
                // SAFETY: `word` holds a reference to `object`.
                unsafe {
                    UNREFERENCE.call(object, &0, &raw mut was_last_reference);
                    if was_last_reference != 0 {
                        (sys::get_interface().object_destroy)(object);
                    }
                }
            }
            ValueType::NodePath if word != 0 => {
                // SAFETY: the path takes over the reference that `word` holds.
                drop(unsafe { NodePath::new_with_uninit(|path| path.cast::<usize>().write(word as usize)) });
            }
            _ => {}
        }
    }
}

/// The getters of one class.
struct GetterTable {
    getters: Vec<Getter>,
    /// Is called with each index below the result of the last of `getters`. Its result is one word.
    indexed_getter: Option<Getter>,
    word_count: usize,
    /// The number of words at the start that hold a transform.
    transform_word_count: usize,
    /// The approximate number of bytes of an object that the getters read from. It only affects speed.
    prefetch_size: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PropertyChange {
    None,
    TransformOnly,
    Other,
}

pub struct PropertyWatcher {
    id: InstanceId,
    /// The address of the object, which is only prefetched.
    address: usize,
    table: &'static GetterTable,
    /// The results of the getters, in order.
    words: Words,
}

impl PropertyWatcher {
    /// `object` must be of the class of `table`.
    fn new(object: &Gd<impl GodotClass>, table: &'static GetterTable) -> Self {
        let words = std::iter::repeat_n(0, table.word_count).collect();
        let mut watcher = Self { id: object.instance_id(), address: 0, table, words };
        watcher.address = watcher.find_object().addr();
        watcher.poll();
        watcher
    }

    /// Returns what has changed since the previous poll, or since the watcher was created. A freed object has no changes.
    pub fn poll(&mut self) -> PropertyChange {
        let object = self.find_object();
        if object.is_null() {
            return PropertyChange::None;
        }
        let previous_words = Words::from(&self.words[..]);
        let mut offset = 0;
        for getter in &self.table.getters {
            // SAFETY: `object` is alive, and `words` has `word_count` words for each getter.
            unsafe { getter.call(object, &getter.argument, self.words.as_mut_ptr().add(offset)) };
            offset += getter.word_count;
        }
        // SAFETY: `object` is alive.
        unsafe { self.call_indexed_getter(object) };
        self.compare_with(&previous_words)
    }

    /// Returns null if the object has been freed.
    fn find_object(&self) -> sys::GDExtensionObjectPtr {
        // SAFETY: any ID may be looked up.
        unsafe { (sys::get_interface().object_get_instance_from_id)(self.id.to_i64().cast_unsigned()) }
    }

    /// # Safety
    ///
    /// `object` must be the watched object, and alive.
    unsafe fn call_indexed_getter(&mut self, object: sys::GDExtensionObjectPtr) {
        let table = self.table;
        let Some(getter) = &table.indexed_getter else { return };
        self.resize_indexed_results(self.words[table.word_count - 1] as usize);
        for (index, word) in (0..).zip(&mut self.words[table.word_count..]) {
            // SAFETY: `word` is zero or the earlier result for `index`.
            unsafe { getter.call(object, &index, word) };
        }
    }

    fn compare_with(&self, previous_words: &[u64]) -> PropertyChange {
        let start = self.table.transform_word_count;
        if *previous_words == self.words[..] {
            PropertyChange::None
        } else if previous_words[start..] == self.words[start..] {
            PropertyChange::TransformOnly
        } else {
            PropertyChange::Other
        }
    }

    fn resize_indexed_results(&mut self, result_count: usize) {
        let word_count = self.table.word_count + result_count;
        while self.words.len() < word_count {
            self.words.push(0);
        }
        while self.words.len() > word_count
            && let (Some(getter), Some(word)) = (&self.table.indexed_getter, self.words.pop())
        {
            // SAFETY: the word has been removed.
            unsafe { getter.release(word) };
        }
    }
}

impl Drop for PropertyWatcher {
    fn drop(&mut self) {
        self.resize_indexed_results(0);
        let mut offset = 0;
        for getter in &self.table.getters {
            // SAFETY: `words` is not read again.
            unsafe { getter.release(self.words[offset]) };
            offset += getter.word_count;
        }
    }
}
