extends "../comparison_test_case.gd"
## In a large scene, each change that affects the image is visible in the next frame.

const FILLER_NODE_COUNT := 1200
const FILLER_MATERIAL_COUNT := 100
const FILLER_LIGHT_COUNT := 100
const GRID_MAP_EDGE_LENGTH := 150
## Godot does not signal a vertex update through the RenderingServer, so the first one is detected
## by polling.
const FIRST_SERVER_UPDATE_FRAME_COUNT := 10
const BEHIND_CAMERA := Vector3(0, 0, 4)


func set_up() -> void:
	super()
	var meshes: Array[Mesh] = []
	for index in FILLER_MATERIAL_COUNT:
		meshes.append(Factory.create_quad(1.0, Factory.create_material(ORANGE)))
	# No test turns the camera towards +x.
	for index in FILLER_NODE_COUNT:
		var position := Vector3(80 + index % 30, 0, index / 30.0 - 20.0)
		view.add_mesh(meshes[index % FILLER_MATERIAL_COUNT], position, view)
		if index < FILLER_LIGHT_COUNT:
			view.add_node(OmniLight3D.new(), position, view)


func _compare_material_parameters() -> void:
	var material := Factory.create_textured_material(Factory.create_texture(Color.WHITE))
	view.add_quad(material)
	await capture("a new node")
	material.albedo_color = ORANGE
	await capture("albedo_color")
	material.albedo_color = Color.WHITE
	material.albedo_texture = Factory.create_grid_texture()
	await capture("albedo_texture")
	material.uv1_offset = Vector3(0.25, 0.5, 0)
	await capture("uv1_offset")


func _compare_material_modes() -> void:
	var material := Factory.create_textured_material(Factory.create_half_transparent_texture(TEAL))
	view.add_quad(material)
	await capture("a new node")
	material.cull_mode = BaseMaterial3D.CULL_FRONT
	await capture("CULL_FRONT")
	material.cull_mode = BaseMaterial3D.CULL_BACK
	await capture("CULL_BACK")
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	await capture("TRANSPARENCY_ALPHA")
	material.transparency = BaseMaterial3D.TRANSPARENCY_DISABLED
	await capture("TRANSPARENCY_DISABLED")


func _compare_material_slots() -> void:
	var node := view.add_quad(Factory.create_material(ORANGE))
	await capture("a new node")
	node.mesh.surface_set_material(0, Factory.create_material(VIOLET))
	await capture("the material of the mesh")
	node.set_surface_override_material(0, Factory.create_material(TEAL))
	await capture("a surface override")
	node.material_override = Factory.create_material(ORANGE)
	await capture("material_override")
	node.material_override.albedo_color = VIOLET
	await capture("the albedo_color of material_override")
	node.material_override = null
	await capture("material_override = null")


func _compare_additional_passes() -> void:
	var material := Factory.create_material(ORANGE)
	var node := view.add_quad(material)
	var second_material := Factory.create_blended_material(TEAL)
	await capture("a new node")
	material.next_pass = second_material
	await capture("next_pass")
	second_material.albedo_color = VIOLET
	await capture("the albedo_color of next_pass")
	material.next_pass = null
	await capture("next_pass = null")
	node.material_overlay = second_material
	await capture("material_overlay")
	second_material.albedo_color = TEAL
	await capture("the albedo_color of material_overlay")
	node.material_overlay = null
	await capture("material_overlay = null")


func _compare_node_properties() -> void:
	view.camera.cull_mask = 0b011
	var node := view.add_quad(Factory.create_material(Color.RED))
	await capture("a new node")
	node.layers = 0b001
	await capture_unchanged("layers assigned their current value")
	node.layers = 0b100
	await capture("layers outside cull_mask")
	node.layers = 0b010
	await capture("layers inside cull_mask")
	node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
	await capture("cast_shadow = SHADOWS_ONLY")
	node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_ON
	await capture("cast_shadow = ON")
	node.mesh = Factory.create_quad(2.0, Factory.create_material(Color.GREEN))
	await capture("mesh")
	comparison = Comparison.BLENDED
	node.transparency = 0.6
	await capture("transparency")
	node.hide()
	await capture("hide()")


func _compare_ancestor_visibility_parent() -> void:
	var distant_node := view.add_quad(Factory.create_material(ORANGE), CENTER + Vector3.LEFT)
	var grandparent := view.add_node(Node3D.new())
	var parent := view.add_node(Node3D.new(), Vector3.ZERO, grandparent)
	var mesh := Factory.create_quad(1.0, Factory.create_material(TEAL))
	view.add_mesh(mesh, CENTER + Vector3.RIGHT, parent)
	distant_node.visibility_range_begin = 1.0
	await capture("two new nodes")
	grandparent.visibility_parent = grandparent.get_path_to(distant_node)
	await capture("visibility_parent set on an ancestor")
	grandparent.visibility_parent = NodePath()
	await capture("visibility_parent cleared on an ancestor")


func _compare_sprite_properties() -> void:
	var sprite: Sprite3D = view.add_node(Sprite3D.new(), CENTER)
	sprite.texture = Factory.create_grid_texture()
	sprite.texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST
	sprite.transparent = false
	sprite.pixel_size = 1.0 / sprite.texture.get_width()
	await capture("a new sprite")
	sprite.flip_h = true
	await capture("flip_h")
	sprite.hframes = 2
	await capture("hframes")
	sprite.frame = 1
	await capture("frame")
	sprite.texture = Factory.create_texture(TEAL, sprite.texture.get_width())
	await capture("texture")


func _compare_nodes_entering_view() -> void:
	var parent := view.add_node(Node3D.new())
	var node := view.add_quad(Factory.create_material(ORANGE), BEHIND_CAMERA)
	view.add_mesh(Factory.create_quad(1.0, Factory.create_material(TEAL)), BEHIND_CAMERA, parent)
	await capture_unchanged("nodes behind the camera")
	node.position = CENTER
	await capture("a node teleported into view")
	parent.position = Vector3(2, 0, -8)
	await capture("a node whose parent is teleported")
	node.position = BEHIND_CAMERA
	await capture("a node teleported out of view")


func _compare_changes_out_of_view() -> void:
	var nodes: Array[MeshInstance3D] = []
	for x: float in [-2.0, 0.0, 2.0]:
		var node := view.add_quad(Factory.create_material(ORANGE), BEHIND_CAMERA + Vector3(x, 0, 0))
		node.rotate_y(PI)
		nodes.append(node)
	await capture_unchanged("nodes behind the camera")
	nodes[0].position.y = 50.0
	nodes[1].get_active_material(0).albedo_color = TEAL
	nodes[2].material_override = Factory.create_material(VIOLET)
	view.camera.rotate_y(PI)
	await capture("a move and two material changes in the frame in which the camera turns")
	view.camera.rotate_y(PI)
	await capture("the camera turned away")
	nodes[1].position.y = 50.0
	await capture_unchanged("a move out of view")
	view.camera.rotate_y(PI)
	await capture("the camera turned to the previous position of the node")


func _compare_multimesh() -> void:
	var small_mesh := Factory.create_quad(1.0, Factory.create_material(ORANGE))
	var large_mesh := Factory.create_quad(3.0, Factory.create_material(TEAL))
	var node: MultiMeshInstance3D = view.add_node(MultiMeshInstance3D.new(), CENTER)
	node.multimesh = Factory.create_multimesh(small_mesh, [Vector3.ZERO])
	await capture("a new node")
	for mesh: QuadMesh in [small_mesh, large_mesh]:
		var context := " with a mesh of %s m" % mesh.size.x
		node.multimesh = Factory.create_multimesh(mesh, [Vector3(-2, 0, 0), Vector3(2, 0, 0)])
		await capture("a replaced MultiMesh" + context)
		node.multimesh.set_instance_transform(1, Transform3D(Basis.IDENTITY, Vector3(2, 2, 0)))
		await capture("set_instance_transform()" + context)
		node.multimesh.visible_instance_count = 1
		await capture("visible_instance_count" + context)


func _compare_multimesh_entering_view() -> void:
	var mesh := Factory.create_quad(3.0, Factory.create_material(TEAL))
	var node: MultiMeshInstance3D = view.add_node(MultiMeshInstance3D.new(), BEHIND_CAMERA)
	node.multimesh = Factory.create_multimesh(mesh, [Vector3.ZERO])
	await capture_unchanged("an instance behind the camera")
	node.multimesh.set_instance_transform(0, Transform3D(Basis.IDENTITY, CENTER - BEHIND_CAMERA))
	# Godot itself culls with the previous bounds of the MultiMesh for one frame.
	await capture("an instance teleported into view", 2)


func _compare_grid_map() -> void:
	# Godot logs errors if the mesh of an item is freed before the map has been rebuilt.
	var meshes: Array[Mesh] = []
	for color: Color in [ORANGE, TEAL, VIOLET]:
		var mesh := Factory.create_quad(1.0, Factory.create_material(color))
		# The offset makes the orientation of a cell visible.
		mesh.center_offset = Vector3(0.5, 0.5, 0)
		meshes.append(mesh)
	var grid_map := GridMap.new()
	grid_map.mesh_library = _create_mesh_library(meshes[0])
	grid_map.cell_size = Vector3(2, 2, 2)
	grid_map.cell_center_z = false
	for x in GRID_MAP_EDGE_LENGTH:
		for z in GRID_MAP_EDGE_LENGTH:
			grid_map.set_cell_item(Vector3i(x, 0, 20 + z), 0)
	grid_map.set_cell_item(Vector3i(-1, 0, 0), 0)
	view.add_node(grid_map, CENTER)
	await capture("a new map")
	grid_map.set_cell_item(Vector3i(0, -1, 0), 0)
	await capture("a cell set in a new octant")
	grid_map.set_cell_item(Vector3i(1, -1, 0), 0)
	await capture("a cell set in an existing octant")
	var half_turn := grid_map.get_orthogonal_index_from_basis(Basis(Vector3.BACK, PI))
	grid_map.set_cell_item(Vector3i(0, -1, 0), 0, half_turn)
	await capture("a rotated cell")
	grid_map.set_cell_item(Vector3i(-1, 0, 0), GridMap.INVALID_CELL_ITEM)
	await capture("a cleared cell")
	grid_map.mesh_library.set_item_mesh(0, meshes[1])
	await capture("set_item_mesh()")
	grid_map.mesh_library = _create_mesh_library(meshes[2])
	await capture("a replaced MeshLibrary")


func _compare_image_texture() -> void:
	var texture := Factory.create_texture(ORANGE)
	view.add_quad(Factory.create_textured_material(texture))
	await capture("a new node")
	texture.update(Factory.create_image(TEAL))
	await capture("update()")
	texture.set_image(Factory.create_image(VIOLET, 8))
	await capture("set_image() with another size")


func _compare_animated_texture() -> void:
	var texture := AnimatedTexture.new()
	texture.pause = true
	texture.frames = 2
	texture.set_frame_texture(0, Factory.create_texture(ORANGE))
	texture.set_frame_texture(1, Factory.create_texture(TEAL))
	view.add_quad(Factory.create_textured_material(texture))
	await capture("a new node")
	texture.current_frame = 1
	await capture("current_frame")


func _compare_viewport_textures() -> void:
	var emissive_material := Factory.create_shaded_material(Color.BLACK)
	emissive_material.emission_enabled = true
	var materials := {
		"albedo_texture": Factory.create_material(Color.WHITE),
		"emission_texture": emissive_material,
	}
	var node := view.add_quad(null)
	for property: String in materials:
		for is_hdr: bool in [false, true]:
			var context := "%s with use_hdr_2d = %s" % [property, is_hdr]
			var source := view.add_viewport()
			source.disable_3d = true
			source.use_hdr_2d = is_hdr
			var rectangle := ColorRect.new()
			rectangle.size = source.size
			rectangle.color = ORANGE
			source.add_child(rectangle)
			node.material_override = materials[property]
			node.material_override.set(property, source.get_texture())
			await capture(context)
			rectangle.color = TEAL
			await capture("new contents of " + context)


func _compare_array_mesh_vertex_updates() -> void:
	var node := view.add_mesh(null)
	for edge_length: float in [1.0, 4.0]:
		var quad := Factory.create_quad(edge_length, Factory.create_material(ORANGE))
		var mesh := Factory.create_array_mesh(quad)
		node.mesh = mesh
		await capture("a mesh of %s m" % edge_length)
		if edge_length > 1.0:
			await wait_for_tessellation()
		for factor: float in [0.5, 0.75]:
			mesh.surface_update_vertex_region(0, 0, _get_scaled_vertices(quad, factor))
			await capture("a mesh of %s m scaled by %s" % [edge_length, factor])


func _compare_server_vertex_updates() -> void:
	var quad := Factory.create_quad(4.0, Factory.create_material(ORANGE))
	var mesh_rid := view.add_mesh(Factory.create_array_mesh(quad)).mesh.get_rid()
	await capture("a new node")
	await wait_for_tessellation()
	var frame_count := FIRST_SERVER_UPDATE_FRAME_COUNT
	for factor: float in [0.5, 0.75, 1.0]:
		var vertices := _get_scaled_vertices(quad, factor)
		RenderingServer.mesh_surface_update_vertex_region(mesh_rid, 0, 0, vertices)
		await capture("the vertices scaled by %s" % factor, frame_count)
		frame_count = 1


## Omits the changes that Godot itself defers to the end of the process step.
func _test_force_draw() -> void:
	await use_pack("albedo")
	for scenario: Callable in [
		_compare_material_parameters,
		_compare_node_properties,
		_compare_nodes_entering_view,
		_compare_changes_out_of_view,
		_compare_image_texture,
	]:
		await compare_with_godot(scenario, true)


func _test_ancestor_metadata() -> void:
	await use_pack("programs")
	var grandparent := view.add_node(Node3D.new())
	var parent := view.add_node(Node3D.new(), Vector3.ZERO, grandparent)
	view.add_mesh(Factory.create_quad(1.0, Factory.create_material(ORANGE)), CENTER, parent)
	await _assert_stable_color(SOLID_COLOR, "no metadata")
	grandparent.set_meta("iris_role", "entity")
	await _assert_stable_color(ENTITY_COLOR, "iris_role added")
	grandparent.set_meta("iris_role", "godot")
	await _assert_stable_color(ORANGE, "iris_role changed")
	parent.set_meta("iris_role", "terrain")
	await _assert_stable_color(SOLID_COLOR, "iris_role added to a nearer ancestor")
	grandparent.set_meta("iris_block", "water")
	await _assert_stable_color(WATER_COLOR, "iris_block added")
	grandparent.remove_meta("iris_block")
	await _assert_stable_color(SOLID_COLOR, "iris_block removed")


func _test_light_properties() -> void:
	await use_pack("lighting")
	view.add_quad(Factory.create_shaded_material())
	var light: OmniLight3D = view.add_node(OmniLight3D.new(), CENTER + Vector3(0, 0, 2))
	light.omni_range = 8.0
	var disabling_values := {
		"omni_range": 1.0,
		"light_color": Color.BLACK,
		"light_energy": 0.0,
		"visible": false,
		"position": Vector3(0, 0, 50),
	}
	for property: String in disabling_values:
		await draw_frames(IDLE_FRAME_COUNT)
		var original_value: Variant = light.get(property)
		light.set(property, disabling_values[property])
		await draw_frames()
		assert_equal(read_block_light(), 0.0, "the block light after a change of " + property)
		await draw_frames(IDLE_FRAME_COUNT)
		light.set(property, original_value)
		await draw_frames()
		assert_in_range(read_block_light(), 0.5, 1.0, "the block light with %s restored" % property)


func _test_shadow_caster_out_of_view() -> void:
	await use_pack("shadows")
	var sun_direction := Vector3(1, 1, 0).normalized()
	var origin := Vector3.ZERO
	view.look_down_from(Vector3(0, 2, 0))
	view.add_sun(sun_direction)
	view.add_ground(8.0)
	var caster := view.add_box(AABB(sun_direction * 8.0 - Vector3.ONE, Vector3(2, 2, 2)))
	await _assert_stable_color(SHADOW_COLOR, "a new caster", origin)
	caster.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	await _assert_stable_color(LIT_COLOR, "cast_shadow = OFF", origin)
	caster.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_ON
	await _assert_stable_color(SHADOW_COLOR, "cast_shadow = ON", origin)
	caster.position.z = 200.0
	await _assert_stable_color(LIT_COLOR, "the caster moved out of the shadow map", origin)
	caster.position.z = 0.0
	await _assert_stable_color(SHADOW_COLOR, "the caster moved into the shadow map", origin)


func _assert_stable_color(expected: Color, description: String, position := CENTER) -> void:
	await assert_next_color(expected, description, position)
	await draw_frames(IDLE_FRAME_COUNT)
	assert_color(expected, "%s, %d frames later" % [description, IDLE_FRAME_COUNT], position)


func _create_mesh_library(mesh: Mesh) -> MeshLibrary:
	var library := MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, mesh)
	return library


func _get_scaled_vertices(mesh: PrimitiveMesh, factor: float) -> PackedByteArray:
	var vertices: PackedVector3Array = mesh.get_mesh_arrays()[Mesh.ARRAY_VERTEX]
	return (Transform3D.IDENTITY.scaled(Vector3.ONE * factor) * vertices).to_byte_array()
