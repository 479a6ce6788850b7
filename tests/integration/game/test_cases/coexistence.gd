extends "../comparison_test_case.gd"
## A pack does not disturb the game's other cameras, backgrounds, tree walks or signal handlers.

## The layer numbers of the nodes that other cameras see, from 1 to 20.
const LAYER_NUMBERS: Array[int] = [1, 2, 7, 8, 10, 13, 19, 20]
const WEAPON_LAYER_MASK := 0b10
const BACKGROUND_POSITION := CENTER + Vector3(3, 3, 0)


func _compare_other_camera_cull_masks() -> void:
	var nodes := _add_node_on_each_layer(Factory.create_material(ORANGE))
	var camera := _capture_other_camera()
	await capture("all layers")
	for layer_number in LAYER_NUMBERS:
		camera.cull_mask = 1 << (layer_number - 1)
		await capture("only layer %d" % layer_number)
	nodes[0].set_layer_mask_value(20, true)
	await capture("a node added to layer 20")
	camera.cull_mask = 0x55555
	await capture("the odd layers")
	view.camera.cull_mask = 0b10
	await capture_unchanged("a change of the cull_mask of the pack's camera")


func _compare_other_camera_lights_and_decals() -> void:
	var nodes := _add_node_on_each_layer(Factory.create_shaded_material())
	_capture_other_camera()
	var sun := view.add_sun(Vector3(0, 2, 1))
	sun.light_color = ORANGE
	sun.light_cull_mask = nodes[0].layers | nodes[4].layers
	await capture("a directional light with a light_cull_mask")
	var light: OmniLight3D = view.add_node(OmniLight3D.new(), CENTER + Vector3.BACK)
	light.light_color = TEAL
	light.light_cull_mask = nodes[1].layers | nodes[7].layers
	await capture("an omni light with a light_cull_mask")
	var decal := Decal.new()
	decal.texture_albedo = Factory.create_texture(VIOLET)
	decal.size = Vector3(8, 1, 8)
	decal.rotation.x = PI / 2.0
	decal.cull_mask = nodes[0].layers | nodes[7].layers
	view.add_node(decal, CENTER)
	await capture("a decal with a cull_mask")
	light.light_cull_mask = nodes[2].layers
	await capture("a changed light_cull_mask")


func _compare_own_cull_mask() -> void:
	_add_node_on_each_layer(Factory.create_material(ORANGE))
	for cull_mask: int in [0x55555, 0xaaaaa, 1 << 19]:
		view.camera.cull_mask = cull_mask
		await capture("cull_mask = 0x%x" % cull_mask)


func _compare_mirrored_camera() -> void:
	var material := Factory.create_textured_material(Factory.create_grid_texture())
	view.add_quad(material, CENTER + Vector3(2, 1, 0))
	view.add_quad(material, CENTER + Vector3(-1, -2, 0)).rotate_y(PI)
	await capture("a front face and a back face")
	for scale: Vector3 in [Vector3(-1, 1, 1), Vector3(1, -1, 1), Vector3.ONE]:
		view.camera.basis = Basis.from_scale(scale)
		await capture("a camera with the scale %s" % scale)


func _compare_transparent_background() -> void:
	view.add_quad(Factory.create_material(ORANGE))
	view.transparent_bg = true
	await capture("transparent_bg = true")
	view.add_quad(Factory.create_blended_material(TEAL), CENTER + Vector3(2, 0, 0))
	await capture("a blended surface over the background")
	view.transparent_bg = false
	await capture("transparent_bg = false")


func _test_canvas_background() -> void:
	await use_pack("albedo")
	var layer := CanvasLayer.new()
	layer.layer = -2
	var rectangle := ColorRect.new()
	rectangle.size = Vector2(view.size.x, view.size.y / 2.0)
	rectangle.color = TEAL
	layer.add_child(rectangle)
	view.content.add_child(layer)
	view.environment.background_mode = Environment.BG_CANVAS
	view.environment.background_canvas_max_layer = layer.layer
	view.add_quad(Factory.create_material(ORANGE), CENTER, 2.0)
	await assert_next_color(TEAL, "the canvas layer", BACKGROUND_POSITION)
	assert_color(rotate_channels(ORANGE), "a surface over the layer", CENTER + Vector3(0, 0.5, 0))
	rectangle.color = VIOLET
	await assert_next_color(VIOLET, "the changed canvas layer", BACKGROUND_POSITION)


func _test_use_scene_sky() -> void:
	await use_pack("albedo")
	assert_equal(view.renderer.use_scene_sky, false, "the default use_scene_sky")
	view.environment.background_color = TEAL
	view.add_quad(Factory.create_material(ORANGE))
	await assert_next_color(Color.BLACK, "the pack's sky", BACKGROUND_POSITION)
	view.renderer.use_scene_sky = true
	await assert_next_color(TEAL, "the game's background colour", BACKGROUND_POSITION)
	assert_color(rotate_channels(ORANGE), "a surface over the game's background")

	var sky_material := PanoramaSkyMaterial.new()
	sky_material.panorama = Factory.create_texture(VIOLET)
	view.environment.sky = Sky.new()
	view.environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
	view.environment.sky.sky_material = sky_material
	view.environment.background_mode = Environment.BG_SKY
	await assert_next_color(VIOLET, "the game's sky", BACKGROUND_POSITION)
	view.renderer.use_scene_sky = false
	await assert_next_color(Color.BLACK, "the pack's sky again", BACKGROUND_POSITION)


func _test_tree_walks() -> void:
	remove_renderer()
	view.add_quad(Factory.create_material(ORANGE))
	view.add_node(OmniLight3D.new())
	view.add_node(GridMap.new())
	view.add_sun(Vector3.ONE)
	var game_nodes := _find_all_nodes()
	await use_pack("albedo")
	game_nodes.append(view.renderer)
	game_nodes.append(view.add_quad(Factory.create_material(TEAL), CENTER + Vector3.LEFT))
	await assert_next_color(rotate_channels(ORANGE), "a surface")
	var added_classes := {}
	for node in _find_all_nodes():
		if not game_nodes.has(node):
			added_classes[node.get_class()] = true
	assert_equal(added_classes.keys(), [], "the classes of the nodes added to the tree")


func _test_calls_from_signal_handlers() -> void:
	await use_pack("albedo")
	var statuses: Array[String] = []
	var call_renderer := func(node: Node) -> void:
		view.renderer.day += 1
		view.renderer.refresh(node)
		assert_true(view.renderer.report().has("status"), "report() works in a handler")
		statuses.append(view.renderer.get_status())
	var signals: Array[Signal] = [get_tree().node_added, get_tree().node_removed]
	for tree_signal in signals:
		tree_signal.connect(call_renderer)
	var node := view.add_quad(Factory.create_material(ORANGE))
	await assert_next_color(rotate_channels(ORANGE), "a node added with a handler connected")
	assert_equal(statuses.slice(0, 1), ["running"], "the status in node_added")
	view.renderer.reload()
	await draw_frames(2)
	assert_color(rotate_channels(ORANGE), "the node after a reload with a handler connected")
	node.free()
	await assert_next_color(Color.BLACK, "a node freed with a handler connected")
	for tree_signal in signals:
		tree_signal.disconnect(call_renderer)
	assert_equal(view.renderer.get_status(), "running", "the final status")


func _test_weapon_viewport_in_same_world() -> void:
	await _assert_weapon_is_hand(false)


func _test_weapon_viewport_in_own_world() -> void:
	await _assert_weapon_is_hand(true)


func _assert_weapon_is_hand(has_own_world: bool) -> void:
	await use_pack("programs")
	view.camera.cull_mask &= ~WEAPON_LAYER_MASK
	view.camera.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(20, 3, 5))
	# The wall fills the view, and is nearer to its camera than the weapon is.
	var wall_mesh := Factory.create_quad(1.0, Factory.create_material(TEAL))
	view.add_mesh(wall_mesh).transform = view.camera.transform.translated_local(Vector3(0, 0, -0.4))
	var viewport := view.add_viewport()
	viewport.own_world_3d = has_own_world
	viewport.transparent_bg = true
	var camera := viewport.get_camera_3d()
	camera.cull_mask = WEAPON_LAYER_MASK
	camera.fov = rad_to_deg(2.0 * atan(0.5))
	var weapon_mesh := Factory.create_quad(0.5, Factory.create_material(ORANGE))
	view.add_mesh(weapon_mesh, Vector3(0.5, -0.25, -2), camera).layers = WEAPON_LAYER_MASK
	var weapon_bounds := Rect2i(40, 32, 16, 16)

	for is_hand: bool in [false, true, false]:
		viewport.set_meta("iris_role", "hand" if is_hand else null)
		await draw_frames()
		var context := " with the role hand" if is_hand else " with no role"
		assert_equal(
			_find_color_bounds(view, HAND_COLOR),
			weapon_bounds if is_hand else Rect2i(),
			"the hand in the main view" + context
		)
		assert_equal(
			viewport.get_texture().get_image().get_used_rect(),
			Rect2i() if is_hand else weapon_bounds,
			"the weapon in its own viewport" + context
		)
		assert_equal(
			_find_color_bounds(view, SOLID_COLOR), Rect2i(Vector2i.ZERO, view.size), "the wall"
		)


## Adds a camera with no pack to the view's world, and selects its viewport for the captures.
func _capture_other_camera() -> Camera3D:
	comparison = Comparison.IDENTICAL
	captured_viewport = view.add_viewport()
	return captured_viewport.get_camera_3d()


func _add_node_on_each_layer(material: Material) -> Array[MeshInstance3D]:
	var nodes: Array[MeshInstance3D] = []
	for index in LAYER_NUMBERS.size():
		var node := view.add_quad(material, CENTER + Vector3(index * 0.75 - 2.75, 0, 0), 0.5)
		node.layers = 1 << (LAYER_NUMBERS[index] - 1)
		nodes.append(node)
	return nodes


## The result includes internal nodes and nodes with no owner.
func _find_all_nodes() -> Array[Node]:
	return get_tree().root.find_children("*", "", true, false)


func _find_color_bounds(viewport: Viewport, color: Color) -> Rect2i:
	var image := viewport.get_texture().get_image()
	var mask := Factory.create_image(Color.TRANSPARENT, image.get_width())
	for y in image.get_height():
		for x in image.get_width():
			if image.get_pixel(x, y) == color:
				mask.set_pixel(x, y, color)
	return mask.get_used_rect()
