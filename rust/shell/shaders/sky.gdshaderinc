// Reads a mesh of the sky, the clouds or the weather. It is in the pack's coordinates, and relative to the camera.

// xy: the UV scale. zw: the UV offset.
uniform vec4 iris_uv_transform = vec4(1.0, 1.0, 0.0, 0.0);
// Block light and sky light.
uniform vec2 iris_surface_light = vec2(0.0, 240.0);

IrisAttributes iris_sky(mat4 model, mat3 normal_matrix, vec3 camera_block, vec3 camera_fraction,
		vec3 vertex, vec3 normal, vec4 color, vec2 uv) {
	vec3 position = mat3(model) * vertex + (model[3].xyz + camera_fraction);
	IrisAttributes result = iris_attributes(position, camera_fraction, normalize(normal_matrix * normal), uv, color, 1.0,
			vec3(-1.0, -1.0, 0.0));
	result.uv = uv * iris_uv_transform.xy + iris_uv_transform.zw;
	result.mid_uv = vec2(0.5) * iris_uv_transform.xy + iris_uv_transform.zw;
	result.light = iris_surface_light;
	return result;
}
