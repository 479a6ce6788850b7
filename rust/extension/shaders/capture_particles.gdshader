// Draws each GPU particle as a slot of 5 x 4 pixels that holds its transform's three rows, its color and its custom data.
// A pixel holds one float, as integers of 11, 11 and 10 bits, which a half float stores exactly.
shader_type spatial;
render_mode unshaded, fog_disabled, skip_vertex_transform, cull_disabled;

uniform int first_slot;
// The number of columns and rows of slots in the viewport.
uniform ivec2 slot_counts;
// The vertex indices of one triangle of the particle's mesh, which is stretched over the slot.
uniform ivec3 triangle;
// The color of the first of those vertices.
uniform vec4 mesh_color;

varying flat ivec2 slot_origin;
varying flat mat4 rows_and_color;
varying flat vec4 custom_data;

void vertex() {
	int slot = first_slot + INSTANCE_ID;
	ivec2 cell = ivec2(slot % slot_counts.x, slot / slot_counts.x);
	slot_origin = cell * ivec2(5, 4);
	mat4 rows = transpose(MODEL_MATRIX);
	rows_and_color = mat4(rows[0], rows[1], rows[2], COLOR / max(mesh_color, vec4(0.000001)));
	custom_data = INSTANCE_CUSTOM;
	vec2 corner = vec2(cell) + 2.0 * vec2(equal(ivec2(VERTEX_ID), triangle.yz));
	bool is_corner = any(equal(ivec3(VERTEX_ID), triangle));
	POSITION = is_corner ? vec4(2.0 * corner / vec2(slot_counts) - 1.0, 0.5, 1.0) : vec4(0.0);
}

void fragment() {
	ivec2 pixel = ivec2(FRAGCOORD.xy) - slot_origin;
	if (pixel.x > 4 || pixel.y > 3) {
		discard;
	}
	vec4 vector = pixel.x == 4 ? custom_data : rows_and_color[pixel.x];
	uint bits = floatBitsToUint(vector[pixel.y]);
	ALBEDO = vec3(uvec3(bits & 2047u, (bits >> 11u) & 2047u, bits >> 22u));
}
