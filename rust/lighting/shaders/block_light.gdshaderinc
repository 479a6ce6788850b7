// Block light from a spatial hash of punctual lights. src/block_light.rs describes the texture.

vec4 iris_fetch_light_texel(sampler2D grid, int index) {
	return texelFetch(grid, ivec2(index & 1023, index >> 10), 0);
}

// Returns 0 to 1. As in Minecraft, only the brightest light counts. `position` is relative to `camera_block`.
float iris_block_light(sampler2D grid, vec3 position, vec3 normal, vec3 camera_block) {
	// The level mask, the bucket count, the first bucket texel and the first entry texel.
	ivec4 header = ivec4(iris_fetch_light_texel(grid, 0));
	ivec3 block = ivec3(floor(position)) + ivec3(camera_block);
	float light = 0.0;
	int level_mask = header.x;
	while (level_mask != 0) {
		int level = findLSB(level_mask);
		level_mask &= level_mask - 1;
		uvec3 terms = uvec3(block >> ivec3(level)) * uvec3(73856093u, 19349663u, 83492791u);
		uint sum = terms.x + terms.y + terms.z + uint(level) * 49979687u;
		int bucket = int(((sum ^ (sum >> 15u)) * 739982445u) >> 11u) & (header.y - 1);
		vec4 bucket_pair = iris_fetch_light_texel(grid, header.z + (bucket >> 1));
		ivec2 entry_range = ivec2((bucket & 1) == 0 ? bucket_pair.xy : bucket_pair.zw);
		for (int entry = entry_range.x; entry < entry_range.y; entry++) {
			vec4 entries = iris_fetch_light_texel(grid, header.w + (entry >> 2));
			int light_texel = int(entries[entry & 3]);
			vec4 sphere = iris_fetch_light_texel(grid, light_texel);
			vec3 offset = position - (sphere.xyz - camera_block);
			float attenuation = 1.0 - dot(offset, offset) / (sphere.w * sphere.w);
			if (attenuation > light) {
				vec4 cone = iris_fetch_light_texel(grid, light_texel + 1);
				vec3 direction = offset / max(length(offset), 0.001);
				float brightness = length(cone.xyz);
				float cos_incidence = -dot(direction, normal);
				float factor = clamp(1.0 + cos_incidence, 0.5, 1.0);
				if (cone.w >= -1.0) {
					float rim = clamp((1.0 - dot(direction, cone.xyz) / brightness) / (1.0 - cone.w), 0.000001, 1.0);
					float cone_exponent = iris_fetch_light_texel(grid, light_texel + 2).x;
					factor = (1.0 - pow(rim, 2.0 * cone_exponent)) * pow(max(cos_incidence, 0.0625), 0.25);
				}
				light = max(light, attenuation * brightness * factor);
			}
		}
	}
	return light;
}
