//! Compiles and links programs, and queries their active uniforms.

use std::collections::HashMap;
use std::ffi::CString;

use gdiris_pack::plan::{AlphaTest, Stages};
use gdiris_pack::{Diagnostic, Format, Location, Scalar, Source, Value, ValueType};
use gl::types::{GLchar, GLenum, GLint, GLsizei, GLuint};

use crate::glsl::{MAX_OUTPUTS, PREFIX, Shader};
use crate::object::GlObject;

pub(crate) struct Program {
    object: GlObject,
    pub uniforms: Vec<Uniform>,
    /// Whether part of its shared memory was moved to a storage buffer.
    pub spills_shared_memory: bool,
    /// The format qualifier of each image uniform that has one.
    pub image_formats: HashMap<String, Format>,
    /// The primitive type with which a mesh's triangles are submitted.
    pub primitive: GLenum,
}

/// An active uniform: one that the driver's optimizer did not remove.
#[derive(Clone)]
pub(crate) struct Uniform {
    /// The name without [`PREFIX`].
    pub name: String,
    location: GLint,
    ty: GLenum,
}

impl Program {
    /// `is_split` is whether a compute program is dispatched in several parts.
    pub fn new(stages: &Stages, alpha_test: Option<AlphaTest>, is_split: bool) -> Result<Self, Diagnostic> {
        match stages {
            Stages::Compute(source) if is_split => {
                Self::link(&[(gl::COMPUTE_SHADER, Shader::new(source).offset_work_groups())])
            }
            Stages::Compute(source) => {
                Self::link(&[(gl::COMPUTE_SHADER, Shader::new(source))]).or_else(|error| {
                    let spilled = Shader::new(source).spill_shared_variable();
                    let program = spilled.and_then(|shader| Self::link(&[(gl::COMPUTE_SHADER, shader)]).ok());
                    program.map(|program| Self { spills_shared_memory: true, ..program }).ok_or(error)
                })
            }
            Stages::Raster { tessellation, geometry, .. } => {
                let types = [
                    (gl::VERTEX_SHADER, true),
                    (
                        gl::TESS_CONTROL_SHADER,
                        tessellation.as_ref().is_some_and(|stages| stages.control.is_some()),
                    ),
                    (gl::TESS_EVALUATION_SHADER, tessellation.is_some()),
                    (gl::GEOMETRY_SHADER, geometry.is_some()),
                    (gl::FRAGMENT_SHADER, true),
                ];
                let types = types.into_iter().filter(|&(_, is_present)| is_present).map(|(ty, _)| ty);
                let shaders = Shader::from_raster_stages(&stages.collect_sources(), alpha_test);
                Self::link(&types.zip(shaders).collect::<Vec<_>>())
            }
        }
    }

    fn link(shaders: &[(GLenum, Shader)]) -> Result<Self, Diagnostic> {
        let object = GlObject::new_program();
        for (stage, shader) in shaders {
            let compiled = compile_shader(*stage, shader)
                .or_else(|error| compile_shader(*stage, &shader.replace_vendor_features().ok_or(error)?))?;
            // SAFETY: no argument is a pointer.
            unsafe { gl::AttachShader(object.name, compiled.name) }
        }
        for output in 0..MAX_OUTPUTS as u32 {
            let name = CString::new(format!("outColor{output}")).unwrap_or_default();
            // SAFETY: the name is null-terminated.
            unsafe { gl::BindFragDataLocation(object.name, output, name.as_ptr()) }
        }
        // SAFETY: no argument is a pointer.
        unsafe { gl::LinkProgram(object.name) };
        if let Some(log) = get_failure_log(&object, gl::LINK_STATUS, gl::GetProgramiv, gl::GetProgramInfoLog)
        {
            let files: Vec<_> = shaders.iter().map(|(_, shader)| shader.source.file.as_str()).collect();
            return Err(Diagnostic::error(format!("cannot link {}: {log}", files.join(" and "))));
        }
        let is_tessellated = shaders.iter().any(|&(stage, _)| stage == gl::TESS_EVALUATION_SHADER);
        Ok(Self {
            uniforms: query_active_uniforms(&object),
            object,
            spills_shared_memory: false,
            image_formats: shaders.iter().flat_map(|(_, shader)| shader.collect_image_formats()).collect(),
            // A patch has three vertices by default.
            primitive: if is_tessellated { gl::PATCHES } else { gl::TRIANGLES },
        })
    }

    pub fn find_uniform(&self, name: &str) -> Option<&Uniform> {
        self.uniforms.iter().find(|uniform| uniform.name == name)
    }

    pub fn bind(&self) {
        // SAFETY: no argument is a pointer.
        unsafe { gl::UseProgram(self.object.name) }
    }

    /// The local size of a compute program.
    pub fn query_work_group_size(&self) -> [u32; 3] {
        let mut size = [1; 3];
        // SAFETY: this parameter is three integers.
        unsafe { gl::GetProgramiv(self.object.name, gl::COMPUTE_WORK_GROUP_SIZE, size.as_mut_ptr()) };
        size.map(i32::cast_unsigned)
    }
}

fn compile_shader(stage: GLenum, shader: &Shader) -> Result<GlObject, Diagnostic> {
    let mut versions = crate::glsl::MIN_VERSIONS.map(|minimum| shader.source.version.max(minimum)).to_vec();
    versions.dedup();
    let mut result = compile_with_version(versions[0], stage, shader);
    for &version in &versions[1..] {
        // The error of a version that the driver lacks would hide the real one.
        result = result.or_else(|error| {
            compile_with_version(version, stage, shader)
                .map_err(|newer| if version > 450 { error } else { newer })
        });
    }
    result
}

fn compile_with_version(version: u32, stage: GLenum, shader: &Shader) -> Result<GlObject, Diagnostic> {
    let object = GlObject::new_shader(stage);
    let text = format!("#version {version} compatibility\n{shader}");
    // SAFETY: one string, with its length.
    unsafe {
        gl::ShaderSource(object.name, 1, &text.as_ptr().cast(), &(text.len() as GLint));
        gl::CompileShader(object.name);
    }
    let Some(log) = get_failure_log(&object, gl::COMPILE_STATUS, gl::GetShaderiv, gl::GetShaderInfoLog)
    else {
        return Ok(object);
    };
    let first_error = log.lines().find(|line| line.contains("error")).unwrap_or(&log);
    let message = format!("{first_error} (compiling {})", shader.source.file);
    Err(Diagnostic::error(message).at(locate_message(first_error, shader.source)))
}

/// Maps a driver message to a source location. Mesa's messages start with `0:12(3)` and NVIDIA's with `0(12)`; in both,
/// the second number is the line.
fn locate_message(message: &str, source: &Source) -> Option<Location> {
    source.locate(message.split([':', '(', ')']).nth(1)?.trim().parse().ok()?)
}

/// Calls `query` with a buffer's capacity, a length output and the buffer, and returns the text that it writes.
fn query_string(query: impl FnOnce(GLsizei, *mut GLsizei, *mut GLchar)) -> String {
    let mut buffer = vec![0u8; 1 << 16];
    let mut length = 0;
    query(buffer.len() as GLsizei, &raw mut length, buffer.as_mut_ptr().cast());
    String::from_utf8_lossy(&buffer[..length as usize]).trim().to_owned()
}

/// Returns the info log of the shader or program `object` if its `status` parameter is false.
fn get_failure_log(
    object: &GlObject,
    status: GLenum,
    get_parameter: unsafe fn(GLuint, GLenum, *mut GLint),
    get_log: unsafe fn(GLuint, GLsizei, *mut GLsizei, *mut GLchar),
) -> Option<String> {
    let mut succeeded = 0;
    // SAFETY: a status is one integer, and the log is given its buffer's capacity.
    unsafe {
        get_parameter(object.name, status, &raw mut succeeded);
        if succeeded != 0 {
            return None;
        }
        Some(query_string(|capacity, length, text| get_log(object.name, capacity, length, text)))
    }
}

fn query_active_uniforms(program: &GlObject) -> Vec<Uniform> {
    let mut count = 0;
    // SAFETY: the count is one integer.
    unsafe { gl::GetProgramiv(program.name, gl::ACTIVE_UNIFORMS, &raw mut count) };
    let query_uniform = |index| {
        let mut element_count = 0;
        let mut ty = 0;
        let mut location = -1;
        // SAFETY: OpenGL receives the buffer's capacity and null-terminates the name.
        let name = query_string(|capacity, length, name| unsafe {
            gl::GetActiveUniform(
                program.name,
                index,
                capacity,
                length,
                &raw mut element_count,
                &raw mut ty,
                name,
            );
            location = gl::GetUniformLocation(program.name, name);
        });
        Uniform { name: strip_name_prefix(&name).to_owned(), location, ty }
    };
    (0..count as u32).map(query_uniform).filter(|uniform| uniform.location >= 0).collect()
}

pub(crate) fn strip_name_prefix(name: &str) -> &str {
    name.strip_prefix(PREFIX).unwrap_or(name)
}

/// The OpenGL types with one to four components, for each scalar type.
const VECTOR_TYPES: [(Scalar, [GLenum; 4]); 4] = [
    (Scalar::Float, [gl::FLOAT, gl::FLOAT_VEC2, gl::FLOAT_VEC3, gl::FLOAT_VEC4]),
    (Scalar::Int, [gl::INT, gl::INT_VEC2, gl::INT_VEC3, gl::INT_VEC4]),
    (Scalar::Uint, [gl::UNSIGNED_INT, gl::UNSIGNED_INT_VEC2, gl::UNSIGNED_INT_VEC3, gl::UNSIGNED_INT_VEC4]),
    (Scalar::Bool, [gl::BOOL, gl::BOOL_VEC2, gl::BOOL_VEC3, gl::BOOL_VEC4]),
];

impl Uniform {
    /// `None` for samplers and images.
    pub fn value_type(&self) -> Option<ValueType> {
        match self.ty {
            gl::FLOAT_MAT3 => Some(ValueType::matrix(3)),
            gl::FLOAT_MAT4 => Some(ValueType::matrix(4)),
            _ => VECTOR_TYPES.iter().find_map(|(scalar, types)| {
                Some(ValueType::vector(*scalar, types.iter().position(|&ty| ty == self.ty)? as u8 + 1))
            }),
        }
    }

    pub fn is_shadow_sampler(&self) -> bool {
        self.ty == gl::SAMPLER_2D_SHADOW
    }

    /// Sets the texture or image `unit` of this uniform in the bound program.
    pub fn set_unit(&self, unit: u32) {
        // SAFETY: no argument is a pointer.
        unsafe { gl::Uniform1i(self.location, unit as GLint) }
    }

    /// Sets this `uvec3` uniform of the bound program.
    pub fn set_uvec3(&self, [x, y, z]: [u32; 3]) {
        // SAFETY: no argument is a pointer.
        unsafe { gl::Uniform3ui(self.location, x, y, z) }
    }

    /// Sets this uniform of the bound program to `value`, converted to the declared type.
    pub fn set(&self, value: &Value) {
        let Some(ValueType { scalar, columns, rows }) = self.value_type() else { return };
        let rows = usize::from(rows);
        let location = self.location;
        let words: [u32; 16] =
            std::array::from_fn(|index| value.component_bits(scalar, (index / rows).min(3), index % rows));
        let data = words.as_ptr();
        // SAFETY: no type has more than sixteen components.
        unsafe {
            match (scalar, columns) {
                (_, 3) => gl::UniformMatrix3fv(location, 1, gl::FALSE, data.cast()),
                (_, 4) => gl::UniformMatrix4fv(location, 1, gl::FALSE, data.cast()),
                (Scalar::Float, _) => {
                    [gl::Uniform1fv, gl::Uniform2fv, gl::Uniform3fv, gl::Uniform4fv][rows - 1](
                        location,
                        1,
                        data.cast(),
                    );
                }
                (Scalar::Int | Scalar::Bool, _) => {
                    [gl::Uniform1iv, gl::Uniform2iv, gl::Uniform3iv, gl::Uniform4iv][rows - 1](
                        location,
                        1,
                        data.cast(),
                    );
                }
                (Scalar::Uint, _) => {
                    [gl::Uniform1uiv, gl::Uniform2uiv, gl::Uniform3uiv, gl::Uniform4uiv][rows - 1](
                        location, 1, data,
                    );
                }
            }
        }
    }
}
