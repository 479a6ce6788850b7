//! A headless OpenGL context.

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::Once;

use anyhow::{Context as _, Result, bail};
use khronos_egl as egl;

type Egl = egl::DynamicInstance<egl::EGL1_5>;

const PLATFORM_DEVICE: egl::Enum = 0x313f;
const PLATFORM_SURFACELESS: egl::Enum = 0x31dd;
const CLAMP_VERTEX_COLOR: gl::types::GLenum = 0x891a;

/// Environment variables that make Mesa's GLSL compiler as lenient as the drivers that packs are developed on, and
/// suppress its messages about that.
const MESA_OPTIONS: [(&str, &str); 4] = [
    ("glsl_zero_init", "true"),
    ("allow_glsl_builtin_const_expression", "true"),
    ("allow_glsl_cross_stage_interpolation_mismatch", "true"),
    ("MESA_DEBUG", "silent"),
];

/// An OpenGL 4.5 or later compatibility context, current on the thread that created it.
pub struct Context {
    egl: Egl,
    display: egl::Display,
    context: egl::Context,
}

impl Context {
    /// Creates the context on the first device that supports it. EGL lists GPUs before software renderers.
    pub fn new() -> Result<Self> {
        static CONFIGURE: Once = Once::new();
        CONFIGURE.call_once(|| {
            for (name, value) in MESA_OPTIONS {
                // SAFETY: this runs once, before loading any driver that could read the environment concurrently.
                unsafe { std::env::set_var(name, value) };
            }
        });
        // SAFETY: the loaded library is the system's EGL implementation.
        let egl = unsafe { Egl::load_required() }.context("cannot load libEGL")?;
        let devices = query_devices(&egl).into_iter().map(|device| (PLATFORM_DEVICE, device));
        let mut candidates = devices.chain([(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY)]);
        let created = candidates.find_map(|(platform, device)| create_context(&egl, platform, device).ok());
        let (display, context) =
            created.context("EGL has no device with OpenGL 4.5 in the compatibility profile")?;
        gl::load_with(|name| {
            egl.get_proc_address(name).map_or(ptr::null(), |function| function as *const c_void)
        });
        // SAFETY: the context is current.
        unsafe {
            gl::PixelStorei(gl::UNPACK_ALIGNMENT, 1);
            gl::PixelStorei(gl::PACK_ALIGNMENT, 1);
            gl::Disable(gl::DITHER);
            gl::ClampColor(CLAMP_VERTEX_COLOR, gl::FALSE.into());
            gl::DepthFunc(gl::LEQUAL);
        }
        Ok(Self { egl, display, context })
    }

    /// The driver's name for the device.
    pub fn device_name(&self) -> String {
        // SAFETY: a current context always has a renderer string.
        unsafe { CStr::from_ptr(gl::GetString(gl::RENDERER).cast()) }.to_string_lossy().into_owned()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // `drop` cannot report errors.
        let _ = self.egl.make_current(self.display, None, None, None);
        let _ = self.egl.destroy_context(self.display, self.context);
    }
}

/// Fails if OpenGL has recorded an error since the previous call. `operation` completes the message "... while".
pub(crate) fn check_errors(operation: &str) -> Result<()> {
    // SAFETY: the function has no parameters.
    match unsafe { gl::GetError() } {
        gl::NO_ERROR => Ok(()),
        code => bail!("OpenGL error {code:#x} while {operation}"),
    }
}

fn query_devices(egl: &Egl) -> Vec<*mut c_void> {
    type QueryDevices = extern "system" fn(egl::Int, *mut *mut c_void, *mut egl::Int) -> egl::Boolean;
    let Some(function) = egl.get_proc_address("eglQueryDevicesEXT") else { return Vec::new() };
    // SAFETY: EGL_EXT_device_enumeration gives the function this signature.
    let query = unsafe { std::mem::transmute::<extern "system" fn(), QueryDevices>(function) };
    let mut devices = [ptr::null_mut(); 16];
    let mut count = 0;
    query(devices.len() as egl::Int, devices.as_mut_ptr(), &raw mut count);
    devices[..count as usize].to_vec()
}

fn create_context(
    egl: &Egl,
    platform: egl::Enum,
    device: *mut c_void,
) -> Result<(egl::Display, egl::Context)> {
    // SAFETY: the device came from EGL, or is the default one.
    let display = unsafe { egl.get_platform_display(platform, device, &[egl::ATTRIB_NONE]) }?;
    egl.initialize(display)?;
    egl.bind_api(egl::OPENGL_API)?;
    let config_attributes =
        [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
    let config = egl
        .choose_first_config(display, &config_attributes)?
        .context("EGL has no pbuffer configuration for OpenGL")?;
    let context_attributes = [
        [egl::CONTEXT_MAJOR_VERSION, 4],
        [egl::CONTEXT_MINOR_VERSION, 5],
        [egl::CONTEXT_OPENGL_PROFILE_MASK, egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT],
        [egl::NONE; 2],
    ];
    let context = egl.create_context(display, config, None, context_attributes.as_flattened())?;
    egl.make_current(display, None, None, Some(context))?;
    Ok((display, context))
}
