//! The built-in `gl_` variables. Each is declared on its first use in a stage.

use super::qualifiers::{MAX_PATCH_VERTEX_COUNT, Qualifiers};
use super::{Lowerer, Symbol};
use crate::error::SourceLine;
use crate::ir::StageKind::{
    Compute, Fragment, Geometry, TessellationControl, TessellationEvaluation, Vertex,
};
use crate::ir::{
    BOOL, Expr, FLOAT, Field, INT, Layout, MAT4, Storage, Type, ValueType, ivec, matrix, uvec, vec,
};

/// Implementation limits, with the minimum values that OpenGL 4.5 guarantees.
const IMPLEMENTATION_LIMITS: [(&str, i16); 17] = [
    ("gl_MaxPatchVertices", MAX_PATCH_VERTEX_COUNT as i16),
    ("gl_MaxTessGenLevel", 64),
    ("gl_MaxDrawBuffers", 8),
    ("gl_MaxTextureCoords", 8),
    ("gl_MaxClipDistances", 8),
    ("gl_MaxClipPlanes", 8),
    ("gl_MaxLights", 8),
    ("gl_MaxTextureUnits", 2),
    ("gl_MaxVertexAttribs", 16),
    ("gl_MaxTextureImageUnits", 16),
    ("gl_MaxVaryingFloats", 60),
    ("gl_MaxVaryingComponents", 60),
    ("gl_MaxVertexOutputComponents", 64),
    ("gl_MaxFragmentInputComponents", 128),
    ("gl_MaxFragmentUniformComponents", 1024),
    ("gl_MinProgramTexelOffset", -8),
    ("gl_MaxProgramTexelOffset", 7),
];

/// Uniforms that Iris declares if the pack does not.
const PREDECLARED_UNIFORMS: [(&str, ValueType); 5] = [
    ("mc_chunkFade", FLOAT),
    ("entityId", INT),
    ("blockEntityId", INT),
    ("currentRenderedItemId", INT),
    ("entityColor", vec(4)),
];

impl Lowerer<'_> {
    /// Declares the built-in `name` in the global scope and returns its value, or `None` if this stage has no
    /// such built-in.
    pub(super) fn declare_builtin_variable(&mut self, name: &str) -> Option<Expr> {
        if let Some(&(_, limit)) = IMPLEMENTATION_LIMITS.iter().find(|(limit, _)| *limit == name) {
            return Some(Expr::splat(INT, limit.into()));
        }
        if name == "gl_MaxComputeWorkGroupSize" {
            return Some(Expr::literal(ivec(3), [1024.0, 1024.0, 64.0]));
        }
        if name == "gl_WorkGroupSize" && self.kind == Compute {
            return Some(Expr::literal(uvec(3), self.local_size.map(f64::from)));
        }
        if matches!(self.kind, TessellationControl | TessellationEvaluation) {
            let ty = match name {
                "gl_PatchVerticesIn" => return self.find_vertex_count(true).map(Expr::int),
                "gl_PrimitiveID" => Some(INT.into()),
                "gl_InvocationID" if self.kind == TessellationControl => Some(INT.into()),
                "gl_TessCoord" if self.kind == TessellationEvaluation => Some(vec(3).into()),
                "gl_TessLevelOuter" => Some(Type::array(FLOAT, 4)),
                "gl_TessLevelInner" => Some(Type::array(FLOAT, 2)),
                _ => None,
            };
            if let Some(ty) = ty {
                return Some(self.module.read_external(name, ty, Storage::Predeclared));
            }
        }
        let (ty, storage) = self.get_builtin_declaration(name)?;
        // The fragment stage reads the vertex stage's colors under different names.
        let linked_name = match (name, self.kind) {
            ("gl_Color", Fragment) => "gl_FrontColor",
            ("gl_SecondaryColor", Fragment) => "gl_FrontSecondaryColor",
            _ => name,
        };
        let variable = self.add_variable(linked_name, ty, storage, SourceLine::default());
        let value = self.module.read_variable(variable);
        self.scopes[0].insert(name.into(), Symbol::Value(value.clone()));
        Some(value)
    }

    /// Applies a redeclaration such as `flat in vec4 gl_Color;`. Returns whether `name` is a built-in
    /// variable.
    pub(super) fn redeclare_builtin(&mut self, name: &str, qualifiers: &Qualifiers) -> bool {
        let Ok(value) = self.resolve_name(name) else { return false };
        if let Some(Storage::Varying(layout)) = value.as_variable().map(|id| &mut self.module[id].storage) {
            layout.interpolation = qualifiers.layout.interpolation;
        }
        true
    }

    fn get_builtin_declaration(&mut self, name: &str) -> Option<(Type, Storage)> {
        let input = |ty: Type| (ty, Storage::Input);
        let varying = |ty: Type| (ty, Storage::Varying(Layout::default()));
        let output = |ty: Type| (ty, Storage::Output(Layout { location: Some(0), ..Layout::default() }));
        let float_fields =
            |names: &[&str]| names.iter().map(|name| Field::new(name, FLOAT)).collect::<Vec<_>>();
        if let Some(&(_, ty)) = PREDECLARED_UNIFORMS.iter().find(|(uniform_name, _)| *uniform_name == name) {
            return Some((ty.into(), Storage::Uniform(Layout::default())));
        }
        let name = name.strip_prefix("gl_")?;
        let matrix_name = name.strip_suffix("Transpose").unwrap_or(name);
        let matrix_name = matrix_name.strip_suffix("Inverse").unwrap_or(matrix_name);
        Some(match (name, self.kind) {
            _ if matches!(
                matrix_name,
                "ModelViewMatrix" | "ProjectionMatrix" | "ModelViewProjectionMatrix"
            ) =>
            {
                input(MAT4.into())
            }
            _ if matrix_name == "TextureMatrix" => input(Type::array(MAT4, 8)),
            ("NormalMatrix", _) => input(matrix(3, 3).into()),
            ("NormalScale", _) | ("FogCoord", Vertex) => input(FLOAT.into()),
            ("Fog", _) => {
                let fields =
                    [vec![Field::new("color", vec(4))], float_fields(&["density", "start", "end", "scale"])];
                input(self.module.add_struct("FogParameters", fields.concat()))
            }
            ("DepthRange", _) => {
                input(self.module.add_struct("DepthRange", float_fields(&["near", "far", "diff"])))
            }
            ("Vertex" | "Color" | "SecondaryColor", Vertex) | ("FragCoord", Fragment) => input(vec(4).into()),
            (_, Vertex)
                if matches!(name.strip_prefix("MultiTexCoord").map(str::as_bytes), Some([b'0'..=b'7'])) =>
            {
                input(vec(4).into())
            }
            ("Normal", Vertex) => input(vec(3).into()),
            ("VertexID" | "InstanceID" | "DrawID" | "BaseVertex" | "BaseInstance", Vertex) => {
                input(INT.into())
            }
            ("FrontFacing" | "HelperInvocation", Fragment) => input(BOOL.into()),
            ("PointCoord" | "SamplePosition", Fragment) => input(vec(2).into()),
            ("SampleID" | "Layer" | "ViewportIndex", Fragment) => input(INT.into()),
            ("NumWorkGroups" | "WorkGroupID" | "LocalInvocationID" | "GlobalInvocationID", Compute) => {
                input(uvec(3).into())
            }
            ("LocalInvocationIndex" | "NumSubgroups" | "SubgroupID", Compute) => input(uvec(1).into()),
            ("SubgroupSize" | "SubgroupInvocationID", _) => input(uvec(1).into()),
            (
                "SubgroupEqMask" | "SubgroupGeMask" | "SubgroupGtMask" | "SubgroupLeMask" | "SubgroupLtMask",
                _,
            ) => input(uvec(4).into()),
            ("InvocationID" | "PrimitiveIDIn", Geometry) => input(INT.into()),
            ("PrimitiveID" | "Layer" | "ViewportIndex", Geometry) => (INT.into(), Storage::Global),
            (_, Vertex | TessellationEvaluation | Geometry) => get_vertex_output(name)?,
            ("FragDepth", Fragment) => (FLOAT.into(), Storage::Global),
            ("Color" | "SecondaryColor", Fragment) => varying(vec(4).into()),
            ("TexCoord" | "ClipDistance" | "FogFragCoord", Fragment) => get_vertex_output(name)?,
            ("FragColor", Fragment) => output(vec(4).into()),
            ("FragData", Fragment) => output(Type::array(vec(4), 8)),
            _ => return None,
        })
    }
}

/// Returns the declaration of the built-in per-vertex output `gl_{name}`.
pub(super) fn get_vertex_output(name: &str) -> Option<(Type, Storage)> {
    let varying = |ty: Type| (ty, Storage::Varying(Layout::default()));
    Some(match name {
        "Position" | "ClipVertex" => (vec(4).into(), Storage::Global),
        "PointSize" => (FLOAT.into(), Storage::Global),
        "FrontColor" | "BackColor" | "FrontSecondaryColor" | "BackSecondaryColor" => varying(vec(4).into()),
        "TexCoord" => varying(Type::array(vec(4), 8)),
        "ClipDistance" => varying(Type::array(FLOAT, 8)),
        "FogFragCoord" => varying(FLOAT.into()),
        _ => return None,
    })
}
