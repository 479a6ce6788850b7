//! Access to the render thread, and owners that free Godot's resource IDs when they are dropped.

use std::sync::{Mutex, mpsc};

use godot::classes::{RenderingDevice, RenderingServer};
use godot::prelude::*;

/// The main rendering device. A pack is only loaded where there is one.
pub fn get_device() -> Gd<RenderingDevice> {
    RenderingServer::singleton().get_rendering_device().expect("the host was checked before loading")
}

/// Runs `work` on the render thread: immediately if this is that thread, and otherwise in order with the server's calls.
pub fn run_on_render_thread(work: impl FnOnce() + Send + 'static) {
    let mut server = RenderingServer::singleton();
    if server.is_on_render_thread() {
        return work();
    }
    let work = Mutex::new(Some(work));
    server.call_on_render_thread(&Callable::from_sync_fn("gdiris", move |_| {
        if let Some(work) = work.lock().ok().and_then(|mut work| work.take()) {
            work();
        }
    }));
}

/// Runs `work` on the render thread, and waits for its result.
pub fn query_render_thread<T: Send + 'static>(
    work: impl FnOnce() -> Option<T> + Send + 'static,
) -> Option<T> {
    if RenderingServer::singleton().is_on_render_thread() {
        return work();
    }
    let (sender, receiver) = mpsc::channel();
    run_on_render_thread(move || drop(sender.send(work())));
    RenderingServer::singleton().force_sync();
    receiver.try_recv().ok()?
}

/// A resource of the `RenderingServer`.
pub struct ServerRid(pub Rid);

impl Drop for ServerRid {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

/// A texture, buffer, sampler or shader of the `RenderingDevice`. The device frees its dependent resources with it.
pub struct DeviceRid(pub Rid);

impl DeviceRid {
    /// Overwrites the start of a buffer. Must be called on the render thread.
    pub fn update_buffer(&self, bytes: &[u8]) {
        if !bytes.is_empty() {
            get_device().buffer_update(self.0, 0, bytes.len() as u32, &bytes.into());
        }
    }

    /// Creates a storage buffer that holds `bytes`. `None` if the device cannot allocate it.
    pub fn from_storage_data(bytes: &[u8]) -> Option<Self> {
        Self::new(get_device().storage_buffer_create_ex(bytes.len() as u32).data(&bytes.into()).done())
    }

    /// `None` if `rid` is invalid, because the device failed to create the resource.
    pub fn new(rid: Rid) -> Option<Self> {
        rid.is_valid().then(|| Self(rid))
    }
}

impl Drop for DeviceRid {
    fn drop(&mut self) {
        let rid = self.0;
        run_on_render_thread(move || get_device().free_rid(rid));
    }
}

/// A framebuffer or a uniform set, which the device may already have freed along with one of its textures.
pub struct DerivedRid(pub Rid);

impl Drop for DerivedRid {
    fn drop(&mut self) {
        let rid = self.0;
        run_on_render_thread(move || {
            let mut device = get_device();
            if device.framebuffer_is_valid(rid) || device.uniform_set_is_valid(rid) {
                device.free_rid(rid);
            }
        });
    }
}
