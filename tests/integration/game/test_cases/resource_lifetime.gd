extends "../view_test_case.gd"
## A running pack releases the resources that the game no longer uses, and shares textures.

const CHURN_FRAME_COUNT := 40
const NODES_PER_FRAME := 16
const TINT_COUNT := 40
const TEXTURE_SIZE := 256
## The RenderingDevice frees a resource a few frames after its last use.
const DEVICE_FRAME_COUNT := 4


func _test_material_churn() -> void:
	await use_pack("albedo")
	var mesh := Factory.create_quad(1.0)
	var references: Array[WeakRef] = []
	var read_live_count := func() -> int: return _count_live_objects(references)
	for frame in CHURN_FRAME_COUNT:
		view.reset()
		references.append_array(_add_nodes_with_new_materials(mesh))
		await draw_frames()
	assert_color(rotate_channels(TEAL), "the overlay of the last nodes")
	var references_per_frame := references.size() / float(CHURN_FRAME_COUNT)
	# The materials of the previous frame may be released one frame late.
	assert_in_range(
		read_live_count.call(),
		references_per_frame,
		2.0 * references_per_frame,
		"the live resource count during the churn"
	)
	view.reset()
	await wait_for_range(read_live_count, 0, 0, "the live resource count after the churn")


func _test_material_override_churn() -> void:
	await use_pack("albedo")
	var nodes: Array[MeshInstance3D] = [view.add_quad(null), view.add_quad(null, -CENTER)]
	var references: Array[WeakRef] = []
	for frame in CHURN_FRAME_COUNT:
		for node in nodes:
			node.material_override = Factory.create_material(ORANGE)
			references.append(weakref(node.material_override))
		await draw_frames()
	assert_color(rotate_channels(ORANGE), "the last material")
	var read_live_count := func() -> int: return _count_live_objects(references)
	await wait_for_range(read_live_count, nodes.size(), nodes.size(), "the live material count")


func _test_tints_share_textures() -> void:
	await use_pack("albedo")
	var template := Factory.create_shaded_material()
	template.emission_enabled = true
	for property: String in ["albedo_texture", "emission_texture", "roughness_texture"]:
		template.set(property, Factory.create_texture(Color(0.2, 0.2, 0.2), TEXTURE_SIZE))
	view.add_quad(template)
	await draw_frames(DEVICE_FRAME_COUNT)
	var initial_bytes := _get_texture_bytes()
	for index in TINT_COUNT:
		var material: StandardMaterial3D = template.duplicate()
		material.albedo_color = Color.from_hsv(float(index) / TINT_COUNT, 1.0, 1.0)
		material.roughness = float(index) / TINT_COUNT
		view.add_quad(material, CENTER + Vector3(index * 0.125 - 2.5, 2, 0), 0.125)
	await draw_frames(DEVICE_FRAME_COUNT)
	assert_equal(_get_texture_bytes() - initial_bytes, 0, "the texture bytes that the tints add")


func _test_unused_textures_are_freed() -> void:
	await use_pack("albedo")
	var material := Factory.create_textured_material(Factory.create_texture(ORANGE, TEXTURE_SIZE))
	view.add_quad(material)
	await draw_frames(DEVICE_FRAME_COUNT)
	var initial_bytes := _get_texture_bytes()
	for frame in CHURN_FRAME_COUNT:
		material.albedo_texture = Factory.create_texture(TEAL, TEXTURE_SIZE)
		await draw_frames()
	assert_color(rotate_channels(TEAL), "the last texture")
	await wait_for_range(_get_texture_bytes, 0, initial_bytes, "the texture bytes")


## Adds nodes in view and behind the camera, and returns references to their new resources.
func _add_nodes_with_new_materials(mesh: Mesh) -> Array[WeakRef]:
	var references: Array[WeakRef] = []
	for index in NODES_PER_FRAME:
		var texture := Factory.create_texture(ORANGE)
		var material := Factory.create_textured_material(texture)
		material.next_pass = Factory.create_blended_material(TEAL)
		var node := view.add_mesh(mesh, CENTER if index % 2 == 0 else -CENTER)
		node.material_override = material
		node.material_overlay = Factory.create_blended_material(TEAL)
		for resource: Resource in [texture, material, material.next_pass, node.material_overlay]:
			references.append(weakref(resource))
	return references


func _count_live_objects(references: Array[WeakRef]) -> int:
	var live_count := 0
	for reference in references:
		if reference.get_ref() != null:
			live_count += 1
	return live_count


func _get_texture_bytes() -> int:
	return RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED)
