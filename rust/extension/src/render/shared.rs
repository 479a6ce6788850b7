//! Handles through which the main thread and the render thread share an executor.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use gdiris_pack::plan::TextureId;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;

use super::Executor;
use crate::rid::query_render_thread;

#[derive(Clone)]
pub struct SharedExecutor(Arc<Mutex<Executor>>);

/// A handle that does not keep the GPU resources of a stopped pack alive.
#[derive(Clone)]
pub struct WeakExecutor(Weak<Mutex<Executor>>);

impl SharedExecutor {
    pub fn new(executor: Executor) -> Self {
        Self(Arc::new(Mutex::new(executor)))
    }

    pub fn downgrade(&self) -> WeakExecutor {
        WeakExecutor(Arc::downgrade(&self.0))
    }

    pub fn lock(&self) -> MutexGuard<'_, Executor> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the base level of texture `id` as RGBA floats, bottom row first. Waits for the render thread.
    ///
    /// Returns `None` for a 3D texture, and before the first frame.
    pub fn read_texture(&self, id: TextureId) -> Option<Gd<Image>> {
        let executor = self.clone();
        let (bytes, [width, height]) = query_render_thread(move || executor.lock().download_texture(id))?;
        Image::create_from_data(width as i32, height as i32, false, Format::RGBAF, &bytes.into())
    }
}

impl WeakExecutor {
    pub fn upgrade(&self) -> Option<SharedExecutor> {
        self.0.upgrade().map(SharedExecutor)
    }
}
