// Sky light from two cascades of 96 x 64 x 96 cells. In src/sky_light, encoding.rs describes a texel, and lookup.rs
// and texture.rs explain the method and its constants. Distances are in cells.
//
// This code is in every vertex shader, so it is written to compile quickly. Each loop's bound comes from the size of the
// texture, which keeps the driver from unrolling it, and the eight texels of a lookup are in a matrix, not an array.

ivec3 iris_get_sky_corner_offset(int corner) {
	return ivec3(corner & 1, (corner >> 1) & 1, corner >> 2);
}

ivec4 iris_fetch_sky_cell(sampler2D volume, int cascade, ivec3 cell) {
	int index = cell.x + 96 * (cell.z + 96 * (cell.y + 64 * cascade));
	return ivec4(texelFetch(volume, ivec2(index & 1023, index >> 10), 0) * 255.0 + 0.5);
}

// `texels` has two elements for each corner, each of which holds two channels.
ivec4 iris_get_sky_texel(mat4 texels, int corner) {
	vec4 column = corner < 4 ? (corner < 2 ? texels[0] : texels[1]) : (corner < 6 ? texels[2] : texels[3]);
	ivec2 pairs = ivec2((corner & 1) == 0 ? column.xy : column.zw);
	return ivec4(pairs & ivec2(255), pairs >> ivec2(8));
}

// Returns the extents of a corner along its links to the other seven.
vec3 iris_get_sky_extents(ivec4 texel, int corner) {
	return vec3((texel.xyz >> (iris_get_sky_corner_offset(corner) * 4)) & ivec3(15)) / 14.0;
}

// Returns a non-empty bit mask of the corners that may be in the same space as the vertex.
int iris_select_sky_candidates(mat4 texels, int corner_count, vec3 fraction, vec3 normal) {
	vec3 magnitudes = abs(normal);
	float magnitude = max(magnitudes.x, max(magnitudes.y, magnitudes.z));
	int normal_axis = magnitudes.x == magnitude ? 0 : (magnitudes.y == magnitude ? 1 : 2);
	int surface_shift = normal[normal_axis] > 0.0 ? 4 : 0;
	int front_mask = 0;
	int candidate_mask = 0;
	int beyond_edge_mask = 0;
	bool has_surface_hit = false;
	for (int corner = 0; corner < corner_count; corner++) {
		vec3 offset = vec3(iris_get_sky_corner_offset(corner)) - fraction;
		float plane_distance = dot(offset, normal) + 0.1;
		if (plane_distance < 0.0) {
			continue;
		}
		front_mask |= 1 << corner;
		ivec4 texel = iris_get_sky_texel(texels, corner);
		vec3 margins = iris_get_sky_extents(texel, corner) - abs(offset);
		float margin = min(margins.x, min(margins.y, margins.z));
		if (margin < -0.02) {
			continue;
		}
		candidate_mask |= 1 << corner;
		int surface_extent = (texel[normal_axis] >> surface_shift) & 15;
		if (surface_extent != 15) {
			has_surface_hit = has_surface_hit || float(surface_extent) / 14.0 * magnitude > plane_distance - 0.02;
		} else if ((plane_distance < magnitude || magnitude > 0.99) && margin < 0.1) {
			beyond_edge_mask |= 1 << corner;
		}
	}
	if (has_surface_hit) {
		return candidate_mask & ~beyond_edge_mask;
	}
	return candidate_mask != 0 ? candidate_mask : (front_mask != 0 ? front_mask : 255);
}

// Returns the lowest level of the wedges that are in front of the surface and alongside the lookup position.
int iris_find_sky_wedge_level(mat4 texels, int corner_count, vec3 fraction, vec3 normal) {
	int min_level = 15;
	for (int link = 0; link < 3 * corner_count / 2; link++) {
		// Four links run along each axis. Inserting a zero bit at the axis gives the first corner.
		int axis = link >> 2;
		int low_bits = link & ((1 << axis) - 1);
		int first = (((link & 3) - low_bits) << 1) | low_bits;
		int second = first | (1 << axis);
		ivec4 first_texel = iris_get_sky_texel(texels, first);
		ivec4 second_texel = iris_get_sky_texel(texels, second);
		int level = max(first_texel.a, second_texel.a) >> 4;
		if (level < 14) {
			vec3 direction = vec3(iris_get_sky_corner_offset(1 << axis));
			float first_extent = dot(iris_get_sky_extents(first_texel, first), direction);
			float start = 1.0 - dot(fraction, direction) - dot(iris_get_sky_extents(second_texel, second), direction);
			float end = first_extent - dot(fraction, direction);
			vec3 center = mix(vec3(iris_get_sky_corner_offset(first)) - fraction, vec3((start + end) / 2.0), direction);
			bool is_in_front = dot(center, normal) + 0.1 > 0.035;
			if (first_extent < 1.01 && is_in_front && start <= 0.02 && end >= -0.02) {
				min_level = min(min_level, level);
			}
		}
	}
	return min_level;
}

// Returns the number of levels below 15. Takes one fetch where the light is uniform, and eight elsewhere.
float iris_sample_sky_cascade(sampler2D volume, int cascade, int cell_size, vec3 grid_position, vec3 normal) {
	vec3 position = grid_position + normal * 0.1;
	ivec3 first_cell = ivec3(floor(position));
	ivec4 first_texel = iris_fetch_sky_cell(volume, cascade, first_cell);
	if ((first_texel.a >> 4) == 15) {
		return float(15 - (first_texel.a & 15));
	}
	int corner_count = textureSize(volume, 0).x >> 7;
	mat4 texels = mat4(0.0);
	for (int corner = 0; corner < corner_count; corner++) {
		ivec4 texel = iris_fetch_sky_cell(volume, cascade, first_cell + iris_get_sky_corner_offset(corner));
		vec2 pairs = vec2(texel.xy | (texel.zw << ivec2(8)));
		texels = mat4(vec4(texels[0].zw, texels[1].xy), vec4(texels[1].zw, texels[2].xy), vec4(texels[2].zw, texels[3].xy),
				vec4(texels[3].zw, pairs));
	}

	vec3 fraction = fract(position);
	int candidate_mask = iris_select_sky_candidates(texels, corner_count, fraction, normal);
	int min_level = 15;
	for (int corner = 0; corner < corner_count; corner++) {
		if (((candidate_mask >> corner) & 1) != 0) {
			min_level = min(min_level, iris_get_sky_texel(texels, corner).a & 15);
		}
	}
	int max_difference = 2 * cell_size + 1;
	int wedge_level = iris_find_sky_wedge_level(texels, corner_count, fraction, normal);
	if (wedge_level + max_difference < min_level) {
		return float(15 - wedge_level);
	}
	float darkness_sum = 0.0;
	float weight_sum = 0.0;
	for (int corner = 0; corner < corner_count; corner++) {
		int level = iris_get_sky_texel(texels, corner).a & 15;
		if (((candidate_mask >> corner) & 1) != 0 && level <= min_level + max_difference) {
			vec3 weights = vec3(1.001) - abs(vec3(iris_get_sky_corner_offset(corner)) - fraction);
			float weight = weights.x * weights.y * weights.z;
			darkness_sum += weight * float(15 - level);
			weight_sum += weight;
		}
	}
	return darkness_sum / weight_sum;
}

// Returns 0 to 1. `position` is relative to `camera_block`. All-zero `parameters` give 1.
float iris_sky_light(sampler2D volume, mat4 parameters, vec3 position, vec3 normal, vec3 camera_block) {
	// The negated comparison also rejects NaN.
	if (parameters[0].w == 0.0 || !(dot(position, position) < 1e6)) {
		return 1.0;
	}
	vec3 unit_normal = dot(normal, normal) > 1e-6 ? normalize(normal) : vec3(0.0);
	float darkness = 0.0;
	float remaining_weight = 1.0;
	int cascade_count = textureSize(volume, 0).x >> 9;
	for (int cascade = 0; cascade < cascade_count; cascade++) {
		vec4 region = cascade == 0 ? parameters[0] : parameters[1];
		vec3 grid_position = (position + (camera_block - region.xyz)) / region.w - vec3(0.37, 0.41, 0.34);
		vec3 camera_margins = (cascade == 0 ? parameters[2].xyz : parameters[3].xyz) - abs(position) / region.w;
		vec3 margins = min(camera_margins, min(grid_position - 1.0, vec3(94.0, 62.0, 94.0) - grid_position));
		float weight = remaining_weight * clamp(min(margins.x, min(margins.y, margins.z)) / 10.0, 0.0, 1.0);
		if (weight > 0.0) {
			darkness += weight * iris_sample_sky_cascade(volume, cascade, int(region.w), grid_position, unit_normal);
			remaining_weight -= weight;
		}
	}
	return max(1.0 - darkness / 15.0, 0.0);
}
