//! The attributes and matrices of a full-screen quad, which is generated from `gl_VertexIndex`.

use crate::ir::{Binary, Expr, INT, MAT4, Module, Scalar, Storage, vec};

/// The quad corner of each of the six vertices.
///
/// Minecraft's triangles are (0, 1, 2) and (2, 3, 0). Each is rotated here, because the provoking vertex of a flat
/// varying is the last in OpenGL and the first in Vulkan.
const CORNER_INDICES: [usize; 6] = [2, 0, 1, 0, 2, 3];

/// Returns the value of the built-in input `name`, or `None` if the quad does not define it.
pub fn resolve_input(module: &mut Module, name: &str) -> Option<Expr> {
    let projection =
        || Expr::literal(MAT4, [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, -1, -1, 0, 1].map(f64::from));
    Some(match name {
        "gl_Vertex" | "gl_MultiTexCoord0" => {
            let corner = [[0, 1, 1, 0], [0, 0, 1, 1]]
                .map(|axis| select_corner_value(module, axis).convert(Scalar::Float));
            Expr::construct(vec(2), corner.into())
        }
        "gl_VertexID" => select_corner_value(module, [0, 1, 2, 3]),
        "gl_Color" => Expr::splat(vec(4), 1.0),
        "gl_Normal" => Expr::literal(vec(3), [0.0, 0.0, 1.0]),
        "gl_FrontFacing" => Expr::boolean(true),
        "gl_ModelViewMatrix" | "gl_ModelViewMatrixInverse" => Expr::identity(MAT4),
        "gl_ProjectionMatrix" => projection(),
        "gl_ProjectionMatrixInverse" => projection().apply_builtin("inverse", []),
        _ => return None,
    })
}

/// Returns `values[corner]` for the current vertex. Each value must fit in 2 bits, as the table is one packed integer.
fn select_corner_value(module: &mut Module, values: [u32; 4]) -> Expr {
    let table = Expr::int(CORNER_INDICES.into_iter().rfold(0, |table, corner| table << 2 | values[corner]));
    let index = module.read_external("gl_VertexIndex", INT, Storage::Predeclared);
    table.binary(Binary::ShiftRight, index * Expr::int(2)).binary(Binary::BitAnd, Expr::int(3))
}
