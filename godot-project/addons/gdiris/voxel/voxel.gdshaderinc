// Godot's shading of a voxel surface, used when no pack is active.
uniform sampler2DArray albedo_array : source_color, filter_nearest_mipmap;
// LabPBR maps, which only packs read.
uniform sampler2DArray normal_array;
uniform sampler2DArray specular_array;
varying vec3 light;

void vertex() {
	light = CUSTOM0.rgb;
}

void fragment() {
	vec4 albedo = texture(albedo_array, vec3(UV, UV2.x)) * vec4(pow(COLOR.rgb, vec3(2.2)), COLOR.a);
	ALBEDO = albedo.rgb * light.b * light.g;
	EMISSION = albedo.rgb * light.b * light.r * light.r * vec3(1.0, 0.7, 0.4);
	SPECULAR = 0.2;
#ifdef TRANSPARENT
	ALPHA = albedo.a;
#endif
#ifdef CUTOUT
	ALPHA_SCISSOR_THRESHOLD = 0.5;
#endif
}
