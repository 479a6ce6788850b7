extends "../comparison_test_case.gd"
## A material or instance property has the same effect under a pack as in Godot, or is reported.

const TEXTURE_FORMATS := {
	"RGB8": Image.FORMAT_RGB8,
	"RGBAH": Image.FORMAT_RGBAH,
	"L8": Image.FORMAT_L8,
	"RGBAF": Image.FORMAT_RGBAF,
	"RG8": Image.FORMAT_RG8,
	"RGBE9995": Image.FORMAT_RGBE9995,
}


func _compare_distance_fade_pixel_alpha() -> void:
	comparison = Comparison.BLENDED
	var material := _create_fading_material(BaseMaterial3D.DISTANCE_FADE_PIXEL_ALPHA, 3.0, 6.0)
	view.add_quad(material, CENTER, 6.0)
	await capture("a fade in")
	_set_fade_range(material, 6.0, 3.0)
	await capture("a fade out")


func _compare_distance_fade_pixel_dither() -> void:
	var material := _create_fading_material(BaseMaterial3D.DISTANCE_FADE_PIXEL_DITHER, 4.5, 4.501)
	view.add_quad(material, CENTER, 6.0)
	await capture("a circular hole from a narrow fade range")
	comparison = Comparison.COVERAGE
	_set_fade_range(material, 3.0, 6.0)
	await capture("a wide fade range")


func _compare_distance_fade_object_dither() -> void:
	var material := _create_fading_material(BaseMaterial3D.DISTANCE_FADE_OBJECT_DITHER, 2.0, 3.0)
	view.add_quad(material, CENTER, 6.0)
	await capture("an origin beyond the fade range")
	_set_fade_range(material, 4.2, 4.5)
	await capture("an origin before the fade range, with corners beyond it")
	comparison = Comparison.COVERAGE
	_set_fade_range(material, 3.0, 5.0)
	await capture("an origin within the fade range")


func _compare_proximity_fade() -> void:
	comparison = Comparison.BLENDED
	var material := Factory.create_blended_material(Color.RED)
	material.proximity_fade_enabled = true
	material.proximity_fade_distance = 2.0
	view.add_quad(material, CENTER, 4.0)
	# The wall is behind the top left quarter only, so a flipped depth texture fails.
	view.add_quad(Factory.create_material(Color.BLACK), Vector3(-2.5, 2.5, -5), 5.0)
	await capture("a wall 1 m behind the surface")
	material.proximity_fade_distance = 4.0
	await capture("proximity_fade_distance")


func _compare_grow() -> void:
	var material := Factory.create_material(ORANGE, {"grow": true, "grow_amount": 2.0})
	var node := view.add_quad(material)
	await capture("a positive grow_amount")
	material.grow_amount = -4.0
	await capture("a negative grow_amount")
	material.grow_amount = 1.0
	node.scale = Vector3(2, 2, 2)
	await capture("a scaled node")


func _compare_sort_order() -> void:
	var far_material := Factory.create_blended_material(TEAL)
	var far_node := view.add_quad(far_material, CENTER, 2.0)
	view.add_quad(Factory.create_blended_material(ORANGE), Vector3(0.5, 0, -2))
	await capture("the default order")
	far_material.render_priority = 1
	await capture("a higher render_priority on the far surface")
	far_material.render_priority = 0
	await capture("equal priorities")
	far_node.sorting_offset = 3.0
	await capture("a sorting_offset on the far surface")


func _compare_fov_override() -> void:
	view.size = Vector2i(96, 64)
	var material := Factory.create_material(ORANGE, {"use_fov_override": true})
	material.fov_override = rad_to_deg(2.0 * atan(0.5))
	view.add_quad(material, CENTER + Vector3(1, 0.5, 0))
	await capture("a magnification of 2")
	material.fov_override = rad_to_deg(2.0 * atan(2.0))
	await capture("a magnification of 0.5")


func _compare_z_clip_scale() -> void:
	var material := Factory.create_material(ORANGE, {"use_z_clip_scale": true, "z_clip_scale": 1.0})
	view.add_quad(material, CENTER, 2.0)
	view.add_quad(Factory.create_material(TEAL), Vector3(0.5, 0, -2))
	await capture("a surface behind a wall")
	material.z_clip_scale = 0.5
	await capture("z_clip_scale")


func _compare_texture_repeat() -> void:
	var material := Factory.create_textured_material(Factory.create_grid_texture())
	material.uv1_scale = Vector3(2, 2, 1)
	material.uv1_offset = Vector3(-0.5, -0.5, 0)
	view.add_quad(material, CENTER, 4.0)
	await capture("a repeated texture")
	material.texture_repeat = false
	await capture("a clamped texture")


func _compare_triplanar() -> void:
	var sphere := SphereMesh.new()
	sphere.radial_segments = 8
	sphere.rings = 4
	sphere.material = Factory.create_textured_material(Factory.create_grid_texture())
	sphere.material.uv1_triplanar = true
	var node := view.add_mesh(sphere, Vector3(0, 0, -1))
	node.rotation = Vector3(0.5, 0.7, 0)
	await capture("a sphere")
	sphere.material.uv1_triplanar_sharpness = 8.0
	await capture("uv1_triplanar_sharpness")


func _compare_next_pass_chain() -> void:
	var material := Factory.create_material(ORANGE)
	view.add_quad(material)
	material.next_pass = Factory.create_material(TEAL, {"grow": true, "grow_amount": 2.0})
	await capture("an opaque second pass")
	var third_material := Factory.create_blended_material(Color.WHITE)
	third_material.albedo_texture = Factory.create_half_transparent_texture(VIOLET)
	material.next_pass.grow_amount = -4.0
	material.next_pass.next_pass = third_material
	await capture("a blended third pass")


func _compare_material_overlay() -> void:
	comparison = Comparison.BLENDED
	var mesh := Factory.create_array_mesh(
		Factory.create_quad(1.0, Factory.create_material(Color.RED))
	)
	var second_quad := Factory.create_quad(1.0)
	second_quad.center_offset.x = 2.0
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, second_quad.get_mesh_arrays())
	mesh.surface_set_material(1, Factory.create_material(Color.BLUE))
	view.add_mesh(mesh).material_overlay = Factory.create_blended_material(Color(0, 1, 0, 0.4))
	await capture("a translucent overlay on two surfaces")


func _compare_visibility_parent() -> void:
	var distant_node := view.add_quad(Factory.create_material(ORANGE), CENTER + Vector3.LEFT)
	distant_node.visibility_range_begin = 6.0
	var detailed_node := view.add_quad(Factory.create_material(TEAL), CENTER + Vector3.RIGHT)
	detailed_node.visibility_parent = detailed_node.get_path_to(distant_node)
	await capture("the camera nearer than the range of the parent")
	view.camera.position.z = 4.0
	await capture("the camera within the range of the parent")
	detailed_node.visibility_parent = NodePath()
	await capture("visibility_parent cleared")


func _compare_texture_formats() -> void:
	var material := Factory.create_material(Color.WHITE)
	view.add_quad(material)
	for format_name: String in TEXTURE_FORMATS:
		material.albedo_texture = Factory.create_grid_texture(0.1, TEXTURE_FORMATS[format_name])
		await capture(format_name)


func _compare_texture_classes() -> void:
	var canvas_texture := CanvasTexture.new()
	canvas_texture.diffuse_texture = Factory.create_grid_texture(0.5)
	var atlas_texture := AtlasTexture.new()
	atlas_texture.atlas = Factory.create_grid_texture(0.9)
	var gradient_texture := GradientTexture2D.new()
	gradient_texture.width = 4
	gradient_texture.use_hdr = true
	gradient_texture.gradient = Gradient.new()
	gradient_texture.gradient.colors = [ORANGE, TEAL]
	var material := Factory.create_material(Color.WHITE)
	view.add_quad(material)
	for texture: Texture2D in [canvas_texture, atlas_texture, gradient_texture]:
		material.albedo_texture = texture
		await capture(texture.get_class())
	material.albedo_texture = CanvasTexture.new()
	await capture("an empty CanvasTexture")


func _compare_compressed_attributes() -> void:
	var material := Factory.create_textured_material(Factory.create_grid_texture())
	var quad := Factory.create_quad(4.0, material)
	quad.center_offset = Vector3(1, -1, 0)
	view.add_mesh(Factory.create_array_mesh(quad, Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES))
	await capture("a new mesh")
	await wait_for_tessellation()
	await capture_unchanged("the tessellated mesh")


func _test_unsupported_surfaces() -> void:
	await use_pack("albedo")
	var shader_material := ShaderMaterial.new()
	shader_material.shader = Shader.new()
	shader_material.shader.code = "shader_type spatial; render_mode unshaded;"
	var rim_material := Factory.create_shaded_material()
	rim_material.rim_enabled = true
	var additive_material := Factory.create_material(ORANGE)
	additive_material.blend_mode = BaseMaterial3D.BLEND_MODE_ADD
	var label := Label3D.new()
	label.text = "A"
	var nodes_by_reason := {
		"rim_enabled": view.add_quad(rim_material),
		"blend_mode": view.add_quad(additive_material),
		"custom shader": view.add_quad(shader_material),
		"Label3D": view.add_node(label, CENTER),
	}
	var supported_node := view.add_quad(Factory.create_shaded_material())
	await draw_frames()
	for expected_reason: String in nodes_by_reason:
		var reasons := _get_unsupported_reasons(nodes_by_reason[expected_reason])
		var message := 'expected a reason with "%s", got "%s"' % [expected_reason, reasons]
		assert_true(reasons.contains(expected_reason), message)
	assert_equal(_get_unsupported_reasons(supported_node), "", "the reasons of a plain material")
	rim_material.rim_enabled = false
	await draw_frames()
	var remaining_reasons := _get_unsupported_reasons(nodes_by_reason["rim_enabled"])
	assert_equal(remaining_reasons, "", "the reasons after rim_enabled = false")
	view.reset()
	await draw_frames()
	assert_equal(view.renderer.report().unsupported_surfaces, [], "the list for an empty scene")


func _test_parallax_tile_coordinates() -> void:
	await use_pack("albedo", {"TILE_COORDINATES": true})
	await compare_with_godot(_draw_textured_plane)


func _test_transparency_selects_program() -> void:
	await use_pack("programs")
	var material := Factory.create_textured_material(Factory.create_half_transparent_texture(TEAL))
	view.add_quad(material, CENTER, 2.0)
	var opaque_half := CENTER + Vector3(-0.5, 0, 0)
	var transparent_half := CENTER + Vector3(0.5, 0, 0)
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	await assert_next_color(WATER_COLOR, "TRANSPARENCY_ALPHA", opaque_half)
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS
	await assert_next_color(CUTOUT_COLOR, "TRANSPARENCY_ALPHA_DEPTH_PRE_PASS", opaque_half)
	assert_color(Color.BLACK, "a transparent texel with a depth prepass", transparent_half)


func _test_unshaded_has_full_block_light() -> void:
	await use_pack("lighting")
	var shaded_position := CENTER + Vector3(2, 0, 0)
	view.add_quad(Factory.create_material(ORANGE))
	view.add_quad(Factory.create_shaded_material(ORANGE), shaded_position)
	await draw_frames()
	assert_equal(read_block_light(), 1.0, "the block light of an unshaded surface")
	assert_equal(read_block_light(shaded_position), 0.0, "the block light of a shaded surface")


func _draw_textured_plane() -> void:
	var material := Factory.create_textured_material(Factory.create_grid_texture())
	view.add_quad(material, Vector3(0, 0, -5), 10.0)
	await capture("a 10 m plane")
	await wait_for_tessellation()
	await capture_unchanged("the tessellated plane")
	material.uv1_scale = Vector3(4, 4, 1)
	await capture("a texture that repeats 4 times")


func _create_fading_material(
	mode: BaseMaterial3D.DistanceFadeMode, min_distance: float, max_distance: float
) -> StandardMaterial3D:
	var material := Factory.create_material(Color.RED, {"distance_fade_mode": mode})
	_set_fade_range(material, min_distance, max_distance)
	return material


func _set_fade_range(material: BaseMaterial3D, min_distance: float, max_distance: float) -> void:
	material.distance_fade_min_distance = min_distance
	material.distance_fade_max_distance = max_distance


## Returns the reasons that report() lists for [param node], separated by commas.
func _get_unsupported_reasons(node: Node) -> String:
	var reasons := PackedStringArray()
	for surface: Dictionary in view.renderer.report().unsupported_surfaces:
		if get_node_or_null(surface.node) == node:
			reasons.append(surface.reason)
	return ", ".join(reasons)
