// Computes the pack's albedo and LabPBR maps from the textures and factors of a BaseMaterial3D.
//
// iris_normals is the material's normal texture, and iris_specular its roughness texture. An absent texture is white.
// Each sample also gets the matrix iris_surface. Column 0: the triplanar position, and the alpha of the fades.
// Column 1: the triplanar weights. Column 2: the screen-space derivatives of the mesh's UV.

// x and y: whether the albedo and the emission texture are linear. z: whether there is an emission texture.
uniform ivec3 iris_texture_flags;
// The part of the albedo color that is not in gl_Color.
uniform vec4 iris_albedo_factor = vec4(1.0);
// Each value is the dot product of a texel and its weights.
uniform vec4 iris_occlusion_weights;
uniform vec4 iris_roughness_weights;
uniform vec4 iris_metallic_weights;
uniform vec3 iris_emission_factor;
uniform vec3 iris_emission_color;
// x: the normal map's strength. y: a dielectric's reflectance. z: the least emission, which is 1 if unshaded.
uniform vec3 iris_surface_factors;
// x and y: the distances at which the surface is invisible and fully visible. z: 1 if the origin's distance counts.
uniform vec3 iris_distance_fade;
uniform float iris_proximity_fade_distance;

vec3 iris_compute_emission(vec4 texel) {
	vec3 encoded = iris_texture_flags.y != 0 ? iris_encode_srgb(texel.rgb) : texel.rgb;
	return min(encoded * iris_emission_factor + iris_emission_color, vec3(1.0));
}

vec4 iris_compute_albedo(vec4 texel, vec4 emission, float fade) {
	vec4 color = texel;
	if (iris_texture_flags.x != 0) {
		color.rgb = iris_encode_srgb(clamp(color.rgb, vec3(0.0), vec3(1.0)));
	}
	color *= iris_albedo_factor;
	// LabPBR emits the albedo, so the albedo has to hold the emission's color. Without a texture, gl_Color holds it.
	if (iris_texture_flags.z != 0) {
		color.rgb = max(color.rgb, iris_compute_emission(emission));
	}
	return vec4(color.rgb, max(color.a, iris_min_alpha) * fade);
}

vec4 iris_compute_normals(vec4 normal_texel, vec4 occlusion_texel) {
	// Godot's green points up the texture, and LabPBR's down it.
	vec2 slope = (normal_texel.xy * 2.0 - vec2(1.0)) * vec2(1.0, -1.0);
	vec3 normal = mix(vec3(0.0, 0.0, 1.0), vec3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0))), iris_surface_factors.x);
	return vec4(normalize(normal).xy * 0.5 + vec2(0.5), dot(occlusion_texel, iris_occlusion_weights), 1.0);
}

vec4 iris_compute_specular(vec4 roughness_texel, vec4 metallic_texel, vec4 emission_texel) {
	vec3 emission = iris_compute_emission(emission_texel);
	float emission_strength = max(max(emission.r, emission.g), max(emission.b, iris_surface_factors.z));
	// A green of 255 is a metal with the color of its albedo. An alpha of 255 would mean no emission.
	float reflectance = dot(metallic_texel, iris_metallic_weights) > 0.5 ? 1.0 : iris_surface_factors.y;
	float smoothness = 1.0 - dot(roughness_texel, iris_roughness_weights);
	// Packs compare these codes with whole numbers out of 255.
	return round(clamp(vec4(smoothness, reflectance, 0.0, emission_strength * 254.0 / 255.0), 0.0, 1.0) * 255.0) / 255.0;
}

vec4 iris_decode_srgb(vec4 color) {
	vec3 curve = pow((color.rgb + vec3(0.055)) / 1.055, vec3(2.4));
	return vec4(mix(color.rgb / 12.92, curve, greaterThan(color.rgb, vec3(0.04045))), color.a);
}

// Blends the samples of the three planes of a triplanar projection, in linear space as Godot does.
vec4 iris_blend_planes(vec4 x_plane, vec4 y_plane, vec4 z_plane, vec3 weights, bool is_srgb) {
	if (!is_srgb) {
		return x_plane * weights.x + y_plane * weights.y + z_plane * weights.z;
	}
	vec4 color = iris_decode_srgb(x_plane) * weights.x + iris_decode_srgb(y_plane) * weights.y + iris_decode_srgb(z_plane) * weights.z;
	return vec4(iris_encode_srgb(max(color.rgb, vec3(0.0))), color.a);
}

vec2 iris_select_longer(vec2 first, vec2 second) {
	return dot(first, first) > dot(second, second) ? first : second;
}

// A surface that fades out near the camera keeps its shadow.
float iris_compute_distance_fade(vec3 view_position, bool is_shadow) {
	// Godot measures an origin's distance as the length of its homogeneous position.
	float camera_distance = length(vec4(view_position, iris_distance_fade.z));
	float range = iris_distance_fade.y - iris_distance_fade.x;
	float fraction = range == 0.0 ? step(iris_distance_fade.x, camera_distance) : (camera_distance - iris_distance_fade.x) / range;
	return is_shadow && range > 0.0 ? 1.0 : smoothstep(0.0, 1.0, fraction);
}

// Interleaved gradient noise, from 0 to 1.
float iris_dither(vec2 pixel) {
	return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

// The distance along the view direction for a reversed depth. `projection` is the global of that name.
float iris_to_view_distance(float depth, vec4 projection) {
	float ndc_depth = 1.0 - 2.0 * depth;
	return projection.w == 0.0 ? projection.z / (ndc_depth + projection.y) : (projection.z - ndc_depth) / projection.y;
}

float iris_compute_proximity_fade(float depth, float depth_behind, vec4 projection) {
	float gap = iris_to_view_distance(depth_behind, projection) - iris_to_view_distance(depth, projection);
	return smoothstep(0.0, max(iris_proximity_fade_distance, 0.0001), gap);
}
