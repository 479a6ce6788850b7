//! RAII ownership of OpenGL objects.

use gl::types::{GLenum, GLsizei, GLuint};

/// An OpenGL object that is deleted on drop. It must not outlive its context.
pub(crate) struct GlObject {
    pub name: GLuint,
    delete: unsafe fn(GLsizei, *const GLuint),
}

impl GlObject {
    fn create(create: impl FnOnce(*mut GLuint), delete: unsafe fn(GLsizei, *const GLuint)) -> Self {
        let mut name = 0;
        create(&raw mut name);
        Self { name, delete }
    }
}

// SAFETY, for each constructor: OpenGL accesses exactly one object name, and reads no more than the length of `bytes`.
impl GlObject {
    pub fn new_texture(target: GLenum) -> Self {
        Self::create(|name| unsafe { gl::CreateTextures(target, 1, name) }, gl::DeleteTextures)
    }

    pub fn new_sampler() -> Self {
        Self::create(|name| unsafe { gl::CreateSamplers(1, name) }, gl::DeleteSamplers)
    }

    pub fn new_framebuffer() -> Self {
        Self::create(|name| unsafe { gl::CreateFramebuffers(1, name) }, gl::DeleteFramebuffers)
    }

    pub fn new_vertex_array() -> Self {
        Self::create(|name| unsafe { gl::CreateVertexArrays(1, name) }, gl::DeleteVertexArrays)
    }

    pub fn new_timestamp_query() -> Self {
        Self::create(|name| unsafe { gl::CreateQueries(gl::TIMESTAMP, 1, name) }, gl::DeleteQueries)
    }

    pub fn new_buffer(bytes: &[u8]) -> Self {
        let buffer = Self::create(|name| unsafe { gl::CreateBuffers(1, name) }, gl::DeleteBuffers);
        unsafe {
            gl::NamedBufferData(buffer.name, bytes.len() as isize, bytes.as_ptr().cast(), gl::STATIC_DRAW);
        };
        buffer
    }

    pub fn new_shader(stage: GLenum) -> Self {
        Self {
            name: unsafe { gl::CreateShader(stage) },
            delete: |_, name| unsafe { gl::DeleteShader(*name) },
        }
    }

    pub fn new_program() -> Self {
        Self { name: unsafe { gl::CreateProgram() }, delete: |_, name| unsafe { gl::DeleteProgram(*name) } }
    }
}

impl Drop for GlObject {
    fn drop(&mut self) {
        // SAFETY: `delete` is the function for this kind of object.
        unsafe { (self.delete)(1, &raw const self.name) }
    }
}
