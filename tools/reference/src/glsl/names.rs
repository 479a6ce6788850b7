//! Tables of the names that Iris provides to a pack, and of the names that newer GLSL versions reserve.

/// The prefix of every name that this renderer adds. The uniform `iris_x` has the value of the uniform `x`.
pub const PREFIX: &str = "iris_";

/// Declares the vertex inputs at the locations of the vertex format, and applies the per-mesh uniforms to them.
pub const VERTEX_INPUT_DECLARATIONS: &str = "
    layout(location = 0) in vec3 iris_inPosition;
    layout(location = 1) in vec4 iris_inColor;
    layout(location = 2) in vec2 iris_inTexCoord;
    layout(location = 3) in vec4 iris_inMidTexCoord;
    layout(location = 4) in vec2 iris_inLight;
    layout(location = 5) in vec3 iris_inNormal;
    layout(location = 6) in vec4 iris_inTangent;
    layout(location = 7) in vec4 iris_inMidBlock;
    layout(location = 8) in vec4 iris_inEntity;
    uniform mat4 iris_meshMatrix;
    uniform mat3 iris_meshNormalMatrix;
    uniform vec4 iris_meshColor, iris_meshTexCoord;
    uniform vec2 iris_meshLight;
    vec4 iris_position = vec4((iris_meshMatrix * vec4(iris_inPosition, 1)).xyz, 1);
    vec3 iris_normal = normalize(iris_meshNormalMatrix * iris_inNormal);
    vec4 iris_color = iris_inColor * iris_meshColor;
    vec4 iris_texCoord = vec4(iris_inTexCoord * iris_meshTexCoord.xy + iris_meshTexCoord.zw, 0, 1);
    vec4 iris_light = vec4(iris_inLight * iris_meshLight, 0, 1);
    vec4 iris_transform() { return iris_modelViewProjectionMatrix * iris_position; }
";

/// The attributes that a pack may declare, each with a `vec4` expression that is truncated to the declared type.
pub const ATTRIBUTES: &[(&str, &str)] = &[
    ("vaPosition", "iris_position"),
    ("vaColor", "iris_color"),
    ("vaNormal", "vec4(iris_normal, 1)"),
    ("vaUV0", "iris_texCoord"),
    ("vaUV2", "round(iris_light)"),
    ("mc_Entity", "iris_inEntity"),
    ("mc_midTexCoord", "iris_inMidTexCoord"),
    ("at_tangent", "iris_inTangent"),
    ("at_midBlock", "iris_inMidBlock / 256"),
];
pub const DEFAULT_ATTRIBUTE_VALUE: &str = "vec4(0, 0, 0, 1)";

pub const BUILT_IN_ATTRIBUTES: &[(&str, &str)] = &[
    ("gl_Vertex", "iris_position"),
    ("gl_Color", "iris_color"),
    ("gl_Normal", "iris_normal"),
    ("gl_MultiTexCoord0", "iris_texCoord"),
    ("gl_MultiTexCoord1", "iris_light"),
    ("gl_MultiTexCoord2", "iris_light"),
    ("ftransform", "iris_transform"),
];

/// The declarations that the replacements in [`BUILT_INS`] depend on.
pub const BUILT_IN_DECLARATIONS: &str = "
    uniform mat4 iris_modelViewMatrix, iris_modelViewMatrixInverse;
    uniform mat4 iris_projectionMatrix, iris_projectionMatrixInverse, iris_modelViewProjectionMatrix;
    uniform mat3 iris_normalMatrix;
    uniform vec3 iris_fogColor;
    uniform float iris_fogDensity, iris_fogStart, iris_fogEnd;
    struct iris_Fog { vec4 color; float density, start, end, scale; };
    const mat4 iris_lightMatrix =
        mat4(vec4(1, 0, 0, 0) / 256, vec4(0, 1, 0, 0) / 256, vec4(0, 0, 1, 0) / 256, vec4(vec3(1) / 32, 1));
    const mat4 iris_textureMatrices[8] = mat4[](
        mat4(1), iris_lightMatrix, iris_lightMatrix, mat4(1), mat4(1), mat4(1), mat4(1), mat4(1));
";

/// Fixed-function state and legacy functions, each with its replacement.
pub const BUILT_INS: &[(&str, &str)] = &[
    ("gl_ModelViewMatrix", "iris_modelViewMatrix"),
    ("gl_ModelViewMatrixInverse", "iris_modelViewMatrixInverse"),
    ("gl_ProjectionMatrix", "iris_projectionMatrix"),
    ("gl_ProjectionMatrixInverse", "iris_projectionMatrixInverse"),
    ("gl_ModelViewProjectionMatrix", "iris_modelViewProjectionMatrix"),
    ("gl_ModelViewProjectionMatrixInverse", "(iris_modelViewMatrixInverse * iris_projectionMatrixInverse)"),
    ("gl_NormalMatrix", "iris_normalMatrix"),
    ("gl_TextureMatrix", "iris_textureMatrices"),
    (
        "gl_Fog",
        "iris_Fog(vec4(iris_fogColor, 1), iris_fogDensity, iris_fogStart, iris_fogEnd, \
            1 / (iris_fogEnd - iris_fogStart))",
    ),
    ("gl_FragColor", "gl_FragData[0]"),
    ("texture2DGrad", "textureGrad"),
    ("texture2DGradARB", "textureGrad"),
    ("texture3DGrad", "textureGrad"),
    ("texelFetch2D", "texelFetch"),
    ("texelFetch3D", "texelFetch"),
    ("textureSize2D", "textureSize"),
];

/// Identifiers used by older packs, with the GLSL version and the extension that each make them keywords.
pub const KEYWORDS: &[(u32, &str, &[&str])] = &[
    (400, "GL_ARB_gpu_shader5", &["sample", "precise"]),
    (400, "", &["patch", "subroutine"]),
    (420, "GL_ARB_shader_image_load_store", &["coherent", "restrict"]),
    (430, "GL_ARB_shader_storage_buffer_object", &["buffer"]),
    (430, "GL_ARB_compute_shader", &["shared"]),
    // These are reserved but have no meaning in GLSL, so every occurrence is an identifier.
    (u32::MAX, "", &["common", "partition", "active", "filter", "superp", "resource", "input", "output"]),
];

/// A pack may read these without declaring them.
pub const ENTITY_UNIFORMS: [(&str, &str); 4] = [
    ("int", "entityId"),
    ("int", "blockEntityId"),
    ("int", "currentRenderedItemId"),
    ("vec4", "entityColor"),
];

pub const WORK_GROUP_INDEX: &str =
    "gl_WorkGroupID.x + gl_NumWorkGroups.x * (gl_WorkGroupID.y + gl_NumWorkGroups.y * gl_WorkGroupID.z)";

/// The uniforms that hold the first work group of one part of a split dispatch, and the size of the whole dispatch.
pub const BASE_GROUP: &str = "baseGroup";
pub const TOTAL_GROUPS: &str = "totalGroups";

pub const SPLIT_DISPATCH_BUILT_INS: &[(&str, &str)] = &[
    ("gl_WorkGroupID", "(gl_WorkGroupID + iris_baseGroup)"),
    ("gl_GlobalInvocationID", "(gl_GlobalInvocationID + iris_baseGroup * gl_WorkGroupSize)"),
    ("gl_NumWorkGroups", "iris_totalGroups"),
];
