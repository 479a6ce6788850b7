//! The list through which a program with a geometry stage or tessellation reads a surface's triangles.

/// Marks the first corner that refers to a vertex. `shaders/mesh_input.glsl` decodes it.
const FIRST_USE_BIT: u32 = 1 << 31;

/// Returns the vertex index of each triangle corner, in OpenGL's counterclockwise order. `indices` is a triangle list,
/// or a strip if `is_strip` is set, with Godot's clockwise order.
pub fn list_corners(indices: &[u32], is_strip: bool, vertex_count: usize) -> Vec<u32> {
    let mut is_used = vec![false; vertex_count];
    let mut corners = Vec::with_capacity(indices.len());
    for (number, &[a, b, c]) in indices.array_windows().step_by(if is_strip { 1 } else { 3 }).enumerate() {
        let triangle = if is_strip && number % 2 == 1 { [a, b, c] } else { [a, c, b] };
        if triangle.iter().all(|&index| (index as usize) < vertex_count) {
            for index in triangle {
                let was_used = std::mem::replace(&mut is_used[index as usize], true);
                corners.push(if was_used { index } else { index | FIRST_USE_BIT });
            }
        }
    }
    corners
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reverses_winding_and_marks_first_uses() {
        let first = |index| index | FIRST_USE_BIT;
        assert_eq!(
            list_corners(&[0, 2, 1, 2, 0, 3, 0, 1, 9], false, 4),
            [first(0), first(1), first(2), 2, first(3), 0]
        );
        assert_eq!(list_corners(&[0, 1, 2, 3], true, 4), [first(0), first(2), first(1), 1, 2, first(3)]);
    }
}
