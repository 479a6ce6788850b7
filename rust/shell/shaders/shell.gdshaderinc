// The shell around every translated geometry program. With the voxel, sky or mesh include, it converts a
// Godot mesh to Minecraft's vertex attributes, and OpenGL's clip space and outputs to Godot's.

// Parameters of the draw.
uniform int iris_render_stage;
uniform int iris_entity_id;
uniform int iris_block_entity_id;
uniform int iris_item_id;
uniform float iris_alpha_reference;
uniform ivec2 iris_atlas_size;
uniform vec4 iris_entity_color;
uniform ivec4 iris_blend_func;
// x: 1 if face shading is on. y: the ambient occlusion level. z: 1 if occlusion scales alpha instead of RGB.
uniform vec3 iris_shading;

// Parameters of the surface.
uniform vec4 iris_tint = vec4(1.0);

struct IrisAttributes {
	vec4 vertex;
	vec4 color;
	vec4 tangent;
	vec4 mid_block;
	vec4 entity;
	vec3 normal;
	vec2 uv;
	vec2 light;
	vec2 mid_uv;
};

// The default tangent: east on horizontal faces, and to the right on vertical faces.
vec3 iris_face_tangent(vec3 normal) {
	return abs(normal.y) > 0.7 ? vec3(1.0, 0.0, 0.0) : normalize(vec3(normal.z, 0.0, -normal.x));
}

// The vector from a vertex to its block's center. A small offset into the quad and against the normal selects the block.
vec3 iris_to_block_center(vec3 position, vec3 normal, vec3 tangent, vec2 uv) {
	vec2 inward_sign = sign(vec2(0.5) - uv);
	vec3 interior_position = position + 0.01 * (tangent * inward_sign.x + cross(tangent, normal) * inward_sign.y - normal);
	return floor(interior_position) + vec3(0.5) - position;
}

vec4 iris_shade(vec4 color, vec3 normal, float occlusion) {
	float face_shade = dot(normal * normal, vec3(0.6, normal.y > 0.0 ? 1.0 : 0.5, 0.8));
	float occlusion_shade = 1.0 - iris_shading.y * (1.0 - occlusion);
	vec3 shaded_color = color.rgb * mix(1.0, face_shade, iris_shading.x);
	return iris_shading.z > 0.0 ? vec4(shaded_color, color.a * occlusion_shade) : vec4(shaded_color * occlusion_shade, color.a);
}

// Sets all attributes except texture coordinates and light. `position` is relative to the camera's block, so that
// its precision is independent of the world origin. `block` holds the block's ID, fluid flag and emission.
IrisAttributes iris_attributes(vec3 position, vec3 camera_fraction, vec3 normal, vec2 uv, vec4 color,
		float occlusion, vec3 block) {
	IrisAttributes result;
	result.vertex = vec4(position - camera_fraction, 1.0);
	result.normal = normal;
	result.tangent = vec4(iris_face_tangent(normal), 1.0);
	result.color = iris_shade(iris_tint * color, normal, occlusion);
	result.entity = vec4(block.xy, 0.0, 1.0);
	result.mid_block = vec4(iris_to_block_center(position, normal, result.tangent.xyz, uv) * 64.0, block.z);
	return result;
}

// Rotates from the scene's coordinates to the pack's. `turn` is the cosine and the sine of the angle about +y.
IrisAttributes iris_turn_attributes(IrisAttributes attributes, vec2 turn) {
	mat2 rotation = mat2(vec2(turn.x, -turn.y), vec2(turn.y, turn.x));
	IrisAttributes result = attributes;
	result.vertex.xz = rotation * attributes.vertex.xz;
	result.normal.xz = rotation * attributes.normal.xz;
	result.tangent.xz = rotation * attributes.tangent.xz;
	result.mid_block.xz = rotation * attributes.mid_block.xz;
	return result;
}

// Converts to Godot's reversed depth. Y is not flipped, so row 0 of every buffer is the bottom, as in OpenGL.
vec4 iris_clip_position(vec4 position) {
	return vec4(position.xy, 0.5 * (position.w - position.z), position.w);
}

// Encodes an 11-bit or 10-bit float: an unsigned half float less `dropped_bits`, rounded towards zero as GPUs do.
uint iris_small_float(float value, uint dropped_bits) {
	uint truncated = floatBitsToUint(clamp(value, 0.0, 65504.0)) >> (13u + dropped_bits) << (13u + dropped_bits);
	return (packHalf2x16(vec2(uintBitsToFloat(truncated), 0.0)) & 32767u) >> dropped_bits;
}

float iris_raw_word(uint bits) {
	return uintBitsToFloat(bits);
}

// Encodes 15 bits as a normal, nonzero half float. See iris_safe_word.
float iris_half_word(uint bits) {
	return unpackHalf2x16(((bits & 16383u) + 1024u) | (bits >> 14u << 15u)).x;
}

// Encodes 31 bits as a normal, nonzero float, so that blending preserves it and zero means "not drawn".
float iris_safe_word(uint bits) {
	return uintBitsToFloat((((bits & 1073741823u) + 8388608u)) | (bits >> 30u << 31u));
}
