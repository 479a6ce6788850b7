// Reads the vertex attributes of a standard mesh, applying the settings of its BaseMaterial3D.

// xy: the UV scale. zw: the UV offset.
uniform vec4 iris_uv_transform = vec4(1.0, 1.0, 0.0, 0.0);
// 0: the mesh's UVs. 1: triplanar projection in model space. 2: triplanar projection in world space.
uniform int iris_uv_source;
// The triplanar scale and offset along z, and the blend sharpness.
uniform vec3 iris_triplanar;
// 0: no vertex color. 1: sRGB. 2: linear.
uniform int iris_vertex_color;
// 1 for an opaque surface.
uniform float iris_min_alpha;
// BaseMaterial3D's billboard mode, and whether it keeps its scale.
uniform ivec2 iris_billboard;
// A particle animation's column count and row count, and whether it loops.
uniform vec3 iris_flipbook = vec3(1.0, 1.0, 0.0);
uniform float iris_grow_amount;
// A normal is flipped if the cosine of its angle with the view direction exceeds this value.
uniform float iris_flip_cosine = 2.0;
// x: the focal length of the FOV override, or 0. y: the z clip scale. z: less than 1 for the hand, which packs
// identify by its depth.
uniform vec3 iris_projection_override = vec3(0.0, 1.0, 1.0);
// The block light that the surface has by itself, from 0 to 240.
uniform float iris_min_block_light;
// The block's ID, fluid flag and emission.
uniform vec3 iris_surface_block = vec3(-1.0, -1.0, 0.0);
uniform sampler2D iris_light_grid : filter_nearest, hint_default_transparent;
uniform sampler2D iris_sky_light_volume : filter_nearest;

vec3 iris_encode_srgb(vec3 color) {
	return mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308)));
}

vec4 iris_mesh_color(vec4 color) {
	vec4 vertex_color = vec4(iris_vertex_color == 2 ? iris_encode_srgb(color.rgb) : color.rgb, max(color.a, iris_min_alpha));
	return iris_vertex_color == 0 ? vec4(1.0) : vertex_color;
}

mat3 iris_billboard_basis(mat3 model_basis, mat3 camera, float angle) {
	mat3 basis = camera;
	if (iris_billboard.x == 2) {
		vec3 up = vec3(0.0, 1.0, 0.0);
		vec3 back = normalize(cross(camera[0], up));
		basis = mat3(cross(up, back), up, back);
	} else if (iris_billboard.x == 3) {
		basis[0] = camera[0] * cos(angle) - camera[1] * sin(angle);
		basis[1] = camera[0] * sin(angle) + camera[1] * cos(angle);
	}
	vec3 scale = iris_billboard.y == 1 ? vec3(length(model_basis[0]), length(model_basis[1]), length(model_basis[2])) : vec3(1.0);
	return mat3(basis[0] * scale.x, basis[1] * scale.y, basis[2] * scale.z);
}

vec2 iris_frame_uv(vec2 uv, float progress) {
	float frame_count = iris_flipbook.x * iris_flipbook.y;
	float frame = floor(progress * frame_count);
	frame = iris_flipbook.z > 0.0 ? mod(frame, frame_count) : clamp(frame, 0.0, frame_count - 1.0);
	float row = floor((frame + 0.5) / iris_flipbook.x);
	vec2 cell = vec2(frame - row * iris_flipbook.x, row);
	return (uv * iris_uv_transform.xy + iris_uv_transform.zw + cell) / iris_flipbook.xy;
}

// Packs take each vertex for a corner of a tile that is centered on mc_midTexCoord, and rebuild the UV from the two.
// That holds for any vertex only if the tile is tiny. The offset keeps the side of the texture's center that the
// vertex is on, by which packs find the top of a plant.
vec2 iris_tile_center(vec2 uv, vec2 texture_center) {
	return uv + sign(texture_center - uv) / 8192.0;
}

// Sets the triplanar position and weights in `surface`. The pack's own UV is the projection with the largest weight.
vec2 iris_project(vec3 position, vec3 normal, inout mat4 surface) {
	vec3 projected = (position * vec3(iris_uv_transform.xy, iris_triplanar.x) + vec3(iris_uv_transform.zw, iris_triplanar.y))
			* vec3(1.0, -1.0, 1.0);
	// Dividing by the largest component keeps a high sharpness from underflowing.
	vec3 weights = max(abs(normal), vec3(0.00001));
	weights = pow(weights / max(weights.x, max(weights.y, weights.z)), vec3(iris_triplanar.z));
	surface[0].xyz = projected;
	surface[1].xyz = weights / (weights.x + weights.y + weights.z);
	return weights.y >= max(weights.x, weights.z) ? projected.xz : vec2(weights.x > weights.z ? -projected.z : projected.x, projected.y);
}

// `focal_length` is the element 1,1 of the pack's projection.
vec4 iris_adjust_projection(vec4 position, float focal_length) {
	vec4 adjusted = position;
	if (iris_projection_override.x > 0.0) {
		adjusted.xy *= iris_projection_override.x / focal_length;
	}
	if (iris_projection_override.y != 1.0) {
		adjusted.z = mix(-adjusted.w, adjusted.z, iris_projection_override.y);
	}
	adjusted.z *= iris_projection_override.z;
	return adjusted;
}

IrisAttributes iris_mesh(mat4 model, mat3 normal_matrix, vec3 camera_block, vec3 camera_fraction, vec3 vertex,
		vec3 normal, vec4 color, vec2 uv, vec3 tangent, vec3 binormal, vec4 particle, mat3 camera, mat4 sky_light_parameters,
		inout mat4 surface) {
	mat3 basis = mat3(model);
	vec3 world_normal = normalize(normal_matrix * normal);
	if (iris_billboard.x != 0) {
		basis = iris_billboard_basis(basis, camera, particle.x);
		world_normal = normalize(basis * normal);
	}
	vec3 position = basis * (vertex + normal * iris_grow_amount) + (model[3].xyz - camera_block);
	vec3 view_vector = position - camera_fraction;
	if (dot(world_normal, view_vector) > iris_flip_cosine * length(view_vector)) {
		world_normal = -world_normal;
	}
	IrisAttributes result =
			iris_attributes(position, camera_fraction, world_normal, uv, iris_mesh_color(color), 1.0, iris_surface_block);
	// The UV of an ordinary mesh does not tell which side of a block's edge a face is on, so its origin decides.
	vec3 to_origin = -(basis * vertex);
	vec3 inward_sign = sign(to_origin - world_normal * dot(world_normal, to_origin));
	result.mid_block.xyz = (floor(position + 0.004 * inward_sign - 0.01 * world_normal) + vec3(0.5) - position) * 64.0;

	surface[0].w = 1.0;
	if (iris_uv_source == 0) {
		result.uv = iris_frame_uv(uv, particle.z);
		result.mid_uv = iris_tile_center(result.uv, iris_frame_uv(vec2(0.5), particle.z));
		if (tangent != vec3(0.0)) {
			vec3 world_tangent = normalize(basis * tangent);
			// Godot's binormal points up the texture, and Minecraft's down it.
			result.tangent =
					vec4(world_tangent, dot(cross(world_tangent, world_normal), basis * binormal) < 0.0 ? 1.0 : -1.0);
		}
	} else {
		bool is_local = iris_uv_source == 1;
		result.uv = iris_project(is_local ? vertex : position + camera_block, is_local ? normal : world_normal, surface);
		result.mid_uv = iris_tile_center(result.uv, floor(result.uv) + vec2(0.5));
	}
	float block_light = iris_block_light(iris_light_grid, position, world_normal, camera_block);
	float sky_light = iris_sky_light(iris_sky_light_volume, sky_light_parameters, position, world_normal, camera_block);
	// The environment's ambient color lights what the sky does not reach.
	block_light = max(block_light, sky_light_parameters[3].w * (1.0 - 2.0 * sky_light));
	result.light = vec2(max(iris_min_block_light, 240.0 * block_light), 240.0 * sky_light);
	return result;
}
