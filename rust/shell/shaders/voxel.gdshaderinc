// Reads the vertex attributes of a mesh that follows the voxel contract.

// The atlas's column count, row count and tile inset.
uniform vec3 iris_atlas;
// For each block index: the block's ID, fluid flag and emission.
// The texture is 256 texels wide.
uniform sampler2D iris_blocks : filter_nearest;

IrisAttributes iris_voxel(mat4 model, mat3 normal_matrix, vec3 camera_block, vec3 camera_fraction,
		vec3 vertex, vec3 normal, vec4 color, vec2 uv, vec2 uv2, vec4 custom) {
	vec3 position = mat3(model) * vertex + (model[3].xyz - camera_block);
	// Godot stores a normal in 32 bits, so an axis-aligned normal is inexact until it is rounded.
	vec3 world_normal = normalize(round(normalize(normal_matrix * normal) * 1024.0));
	ivec2 table_size = textureSize(iris_blocks, 0);
	int index = int(round(uv2.y));
	index = index < table_size.x * table_size.y ? max(index, 0) : 0;
	vec3 block = texelFetch(iris_blocks, ivec2(index & 255, index >> 8), 0).xyz;
	IrisAttributes result = iris_attributes(position, camera_fraction, world_normal, uv, color, custom.b, block);

	float layer = round(uv2.x);
	float row = floor((layer + 0.5) / iris_atlas.x);
	vec2 cell = vec2(layer - row * iris_atlas.x, row);
	result.uv = (cell + mix(vec2(iris_atlas.z), vec2(1.0 - iris_atlas.z), uv)) / iris_atlas.xy;
	result.mid_uv = (cell + vec2(0.5)) / iris_atlas.xy;
	result.light = custom.rg * 240.0;
	return result;
}
