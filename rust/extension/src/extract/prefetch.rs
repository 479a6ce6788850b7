//! Loads memory into the CPU's cache before it is read. Polling a large scene is bound by memory latency.

pub const CACHE_LINE_SIZE: usize = 64;

/// `address` need not be valid. This does nothing on other architectures than x86-64.
#[inline]
pub fn prefetch_address(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

pub fn prefetch_value<T>(value: &T) {
    for offset in (0..size_of::<T>()).step_by(CACHE_LINE_SIZE) {
        prefetch_address(std::ptr::from_ref(value).addr() + offset);
    }
}
