// Reads a vertex from Godot's own encoding, deforms it, and sets the built-in variables that the shell expects of Godot.

// DrawConstants in src/surface.rs describes the members.
layout(push_constant, std430) uniform IrisDraw {
	vec3 position_origin;
	uint is_compressed;
	vec3 position_scale;
	uint position_stride;
	vec2 uv_scale;
	uint normal_offset;
	uint normal_stride;
	uvec4 attribute_offsets;
	uint attribute_stride;
	uint custom_format;
	uint skin_offset;
	uint bone_count;
	uint blend_shape_offset;
	uint blend_shape_stride;
	uint blend_shape_count;
	uint normalizes_blend_shapes;
	uint copy_row_count;
	uint copy_has_colors;
	uint copy_has_custom_data;
	uint first_copy;
	uint first_record;
	uint uses_tangents;
	uint corner_offset;
	uint padding0;
} iris_draw;

mat4 MODEL_MATRIX;
mat3 MODEL_NORMAL_MATRIX;
vec3 VERTEX;
vec3 NORMAL;
vec3 TANGENT;
vec3 BINORMAL;
vec4 COLOR;
vec2 UV;
vec2 UV2;
vec4 CUSTOM0;
vec4 INSTANCE_CUSTOM;
int iris_vertex_id;
bool iris_is_first_use;

vec2 iris_read_vec2(uint offset) {
	return uintBitsToFloat(uvec2(iris_words[offset], iris_words[offset + 1u]));
}

vec3 iris_read_vec3(uint offset) {
	return vec3(iris_read_vec2(offset), uintBitsToFloat(iris_words[offset + 2u]));
}

vec2 iris_read_signed_pair(uint offset) {
	return unpackUnorm2x16(iris_words[offset]) * 2.0 - 1.0;
}

vec3 iris_decode_octahedral(vec2 encoded) {
	vec3 direction = vec3(encoded, 1.0 - abs(encoded.x) - abs(encoded.y));
	direction.xy -= max(-direction.z, 0.0) * sign(direction.xy);
	return normalize(direction);
}

// w is the handedness.
vec4 iris_read_tangent(uint offset) {
	vec2 encoded = iris_read_signed_pair(offset);
	return vec4(iris_decode_octahedral(vec2(encoded.x, abs(encoded.y) * 2.0 - 1.0)), sign(encoded.y));
}

vec3 iris_rotate(vec3 vector, vec3 axis, float angle) {
	return mix(axis * dot(axis, vector), vector, cos(angle)) + cross(axis, vector) * sin(angle);
}

// Sets VERTEX and NORMAL, and returns the tangent.
vec4 iris_read_frame(uint index) {
	uint position_offset = index * iris_draw.position_stride;
	uint normal_offset = iris_draw.normal_offset + index * iris_draw.normal_stride;
	NORMAL = iris_draw.normal_offset == 0u ? vec3(0.0, 0.0, -1.0) : iris_decode_octahedral(iris_read_signed_pair(normal_offset));
	if (iris_draw.is_compressed != 0u) {
		vec4 stored = vec4(unpackUnorm2x16(iris_words[position_offset]), unpackUnorm2x16(iris_words[position_offset + 1u]));
		VERTEX = stored.xyz * iris_draw.position_scale + iris_draw.position_origin;
		// The frame is a rotation: its axis takes the normal's place, and its angle is the position's w.
		vec3 axis = NORMAL;
		float signed_angle = stored.w * 2.0 - 1.0;
		float angle = -abs(signed_angle) * 3.14159265;
		NORMAL = iris_rotate(vec3(0.0, 0.0, 1.0), axis, angle);
		return vec4(iris_rotate(vec3(1.0, 0.0, 0.0), axis, angle), signed_angle < 0.0 ? -1.0 : 1.0);
	}
	VERTEX = iris_draw.position_stride == 2u ? vec3(iris_read_vec2(position_offset), 0.0) : iris_read_vec3(position_offset);
	return IRIS_IS_STANDARD_MESH && iris_draw.normal_stride == 2u ? iris_read_tangent(normal_offset + 1u) : vec4(0.0);
}

vec2 iris_read_uv(uint offset, vec2 scale) {
	if (iris_draw.is_compressed == 0u) {
		return iris_read_vec2(offset);
	}
	vec2 stored = unpackUnorm2x16(iris_words[offset]);
	return scale == vec2(0.0) ? stored : (stored - 0.5) * scale;
}

// The cases are the values of Mesh.ArrayCustomFormat.
vec4 iris_read_custom(uint offset) {
	uint first = iris_words[offset];
	switch (iris_draw.custom_format) {
		case 0u: return unpackUnorm4x8(first);
		case 1u: return unpackSnorm4x8(first);
		case 2u: return vec4(unpackHalf2x16(first), 0.0, 1.0);
		case 3u: return vec4(unpackHalf2x16(first), unpackHalf2x16(iris_words[offset + 1u]));
		case 4u: return vec4(uintBitsToFloat(first), 0.0, 0.0, 1.0);
		case 5u: return vec4(iris_read_vec2(offset), 0.0, 1.0);
		case 6u: return vec4(iris_read_vec3(offset), 1.0);
	}
	return vec4(iris_read_vec2(offset), iris_read_vec2(offset + 2u));
}

void iris_read_attributes(uint index) {
	uvec4 offsets = iris_draw.attribute_offsets + index * iris_draw.attribute_stride;
	bvec4 is_present = notEqual(iris_draw.attribute_offsets, uvec4(0u));
	COLOR = is_present.x ? unpackUnorm4x8(iris_words[offsets.x]) : vec4(1.0);
	UV = is_present.y ? iris_read_uv(offsets.y, iris_draw.uv_scale) : vec2(0.0);
	if (!IRIS_IS_STANDARD_MESH) {
		UV2 = is_present.z ? iris_read_uv(offsets.z, vec2(0.0)) : vec2(0.0);
		CUSTOM0 = is_present.w ? iris_read_custom(offsets.w) : vec4(0.0);
	}
}

// Each blend shape has the layout of the surface's own positions, normals and tangents.
void iris_apply_blend_shapes(uint index, uint first_weight, inout vec3 tangent) {
	vec3 position_sum = vec3(0.0);
	vec3 normal_sum = vec3(0.0);
	vec3 tangent_sum = vec3(0.0);
	float weight_sum = 0.0;
	for (uint shape = 0u; shape < iris_draw.blend_shape_count; shape++) {
		float weight = iris_records[first_weight + shape / 4u][shape % 4u];
		if (abs(weight) > 0.0001) {
			uint offset = iris_draw.blend_shape_offset + shape * iris_draw.blend_shape_stride;
			uint normal_offset = offset + iris_draw.normal_offset + index * iris_draw.normal_stride;
			position_sum += weight * iris_read_vec3(offset + index * iris_draw.position_stride);
			if (iris_draw.normal_offset != 0u) {
				normal_sum += weight * iris_decode_octahedral(iris_read_signed_pair(normal_offset));
			}
			if (iris_draw.normal_stride == 2u) {
				tangent_sum += weight * iris_read_tangent(normal_offset + 1u).xyz;
			}
			weight_sum += weight;
		}
	}
	float base_weight = iris_draw.normalizes_blend_shapes != 0u ? 1.0 - weight_sum : 1.0;
	VERTEX = VERTEX * base_weight + position_sum;
	NORMAL = normalize(NORMAL * base_weight + normal_sum);
	tangent = tangent * base_weight + tangent_sum;
}

mat3x4 iris_read_rows(uint first_row) {
	return mat3x4(iris_records[first_row], iris_records[first_row + 1u], iris_records[first_row + 2u]);
}

// A vertex has 16-bit bone indices, followed by as many 16-bit weights.
void iris_apply_bones(uint index, uint first_bone, uint skeleton_size, inout vec3 tangent) {
	mat3x4 rows = mat3x4(0.0);
	uint pair_count = iris_draw.bone_count / 2u;
	for (uint pair = 0u; pair < pair_count; pair++) {
		uint offset = iris_draw.skin_offset + index * iris_draw.bone_count + pair;
		uvec2 bones = min(uvec2(iris_words[offset] & 65535u, iris_words[offset] >> 16u), skeleton_size - 1u);
		vec2 weights = unpackUnorm2x16(iris_words[offset + pair_count]);
		rows += iris_read_rows(first_bone + 3u * bones.x) * weights.x + iris_read_rows(first_bone + 3u * bones.y) * weights.y;
	}
	VERTEX = vec4(VERTEX, 1.0) * rows;
	NORMAL = normalize(vec4(NORMAL, 0.0) * rows);
	tangent = vec4(tangent, 0.0) * rows;
}

// Applies the transform, color and custom data of one copy of a multimesh.
void iris_apply_copy(uint copy) {
	uint offset = copy * (iris_draw.copy_row_count + iris_draw.copy_has_colors + iris_draw.copy_has_custom_data);
	vec4 third_row = iris_draw.copy_row_count == 3u ? iris_copies[offset + 2u] : vec4(0.0, 0.0, 1.0, 0.0);
	MODEL_MATRIX *= mat4(transpose(mat3x4(iris_copies[offset], iris_copies[offset + 1u], third_row)));
	offset += iris_draw.copy_row_count;
	if (iris_draw.copy_has_colors != 0u) {
		COLOR *= iris_copies[offset];
	}
	if (iris_draw.copy_has_custom_data != 0u) {
		INSTANCE_CUSTOM = iris_copies[offset + iris_draw.copy_has_colors];
	}
}

void iris_read_vertex(uint index) {
	iris_vertex_id = int(index);
	vec4 tangent = iris_read_frame(index);
	iris_read_attributes(index);

	// The copies of a multimesh share one record. Otherwise each instance has its own.
	bool has_copies = iris_draw.copy_row_count != 0u;
	uint record = iris_draw.first_record + (has_copies ? 0u : 4u * uint(gl_InstanceIndex));
	MODEL_MATRIX = mat4(transpose(iris_read_rows(record)));
	INSTANCE_CUSTOM = vec4(0.0);
	if (has_copies) {
		iris_apply_copy(iris_draw.first_copy + uint(gl_InstanceIndex));
	}
	if (iris_draw.blend_shape_count != 0u || iris_draw.skin_offset != 0u) {
		uvec3 deformation = uvec3(iris_records[record + 3u].xyz);
		if (iris_draw.blend_shape_count != 0u && deformation.x != 0u) {
			iris_apply_blend_shapes(index, deformation.x, tangent.xyz);
		}
		if (iris_draw.skin_offset != 0u && deformation.z != 0u) {
			iris_apply_bones(index, deformation.y, deformation.z, tangent.xyz);
		}
	}

	// The cofactor matrix is the inverse transpose, up to a factor.
	mat3 basis = mat3(MODEL_MATRIX);
	MODEL_NORMAL_MATRIX = mat3(cross(basis[1], basis[2]), cross(basis[2], basis[0]), cross(basis[0], basis[1]));
	MODEL_NORMAL_MATRIX *= dot(basis[0], MODEL_NORMAL_MATRIX[0]) < 0.0 ? -1.0 : 1.0;
	TANGENT = iris_draw.uses_tangents != 0u ? tangent.xyz : vec3(0.0);
	BINORMAL = cross(NORMAL, TANGENT) * tangent.w;
}

// Returns the vertex of an entry in the list that src/corners.rs describes.
uint iris_read_corner(int corner) {
	uint entry = iris_words[iris_draw.corner_offset + uint(corner)];
	iris_is_first_use = entry >= 0x80000000u;
	return entry & 0x7fffffffu;
}
