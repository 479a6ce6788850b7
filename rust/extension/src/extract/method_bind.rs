//! Calls engine methods with none of the checks and conversions of the typed API, for loops over a whole scene.

use std::sync::LazyLock;

use godot::classes::RenderingServer;
use godot::prelude::*;
use godot::sys::{self, GodotFfi};

#[derive(Clone, Copy)]
pub struct MethodBind(sys::GDExtensionMethodBindPtr);

// SAFETY: a method bind is immutable, and lives as long as the engine.
unsafe impl Send for MethodBind {}
// SAFETY: as above.
unsafe impl Sync for MethodBind {}

impl MethodBind {
    /// `hash` is the method's hash in `extension_api.json`, which identifies its signature in every later Godot 4.
    pub fn new(class: &str, method: &str, hash: u32) -> Self {
        let names = [class, method].map(StringName::from);
        let [class_name, method_name] = names.each_ref().map(|name| name.sys().cast());
        // SAFETY: both names are live `StringName`s.
        let bind =
            unsafe { (sys::get_interface().classdb_get_method_bind)(class_name, method_name, hash.into()) };
        assert!(!bind.is_null(), "Godot has no method {class}.{method} with the hash {hash}");
        Self(bind)
    }

    /// # Safety
    ///
    /// `object` must be alive and of the method's class. `arguments` must cover the method's parameters, which must be
    /// integers, enums or RIDs. `result` must point to a valid value of its return type, which Godot assigns to.
    #[inline]
    pub unsafe fn call<const COUNT: usize>(
        self,
        object: sys::GDExtensionObjectPtr,
        arguments: [&i64; COUNT],
        result: *mut u64,
    ) {
        // SAFETY: guaranteed by the caller.
        unsafe {
            (sys::get_interface().object_method_bind_ptrcall)(
                self.0,
                object,
                arguments.as_ptr().cast(),
                result.cast(),
            );
        }
    }
}

/// Calls `RenderingServer.instance_set_layer_mask` for each instance and mask.
pub fn set_layer_masks(masks: &[(Rid, u32)]) {
    static METHOD: LazyLock<MethodBind> =
        LazyLock::new(|| MethodBind::new("RenderingServer", "instance_set_layer_mask", 3_411_492_887));
    let method = *METHOD;
    let server = RenderingServer::singleton().obj_sys();
    for &(instance, mask) in masks {
        // SAFETY: the server is alive, and the method takes an RID and an integer and has no result.
        unsafe {
            method.call(server, [&instance.to_u64().cast_signed(), &mask.into()], std::ptr::null_mut());
        }
    }
}
