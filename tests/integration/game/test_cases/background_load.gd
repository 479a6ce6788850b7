extends "../test_case.gd"
## Every frame during a background load is correct, and no frame after it waits for a pipeline.

const FILLER_NODE_COUNT := 4000

var _filler_nodes := Node3D.new()


func run() -> void:
	var scene := get_tree().current_scene
	var camera := get_viewport().get_camera_3d()
	var box := BoxMesh.new()
	for index in FILLER_NODE_COUNT:
		_add_behind_camera(box)
	var glass := StandardMaterial3D.new()
	glass.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	_add_behind_camera(box).material_override = glass
	scene.add_child(_filler_nodes)
	scene.move_child(camera, -1)
	# The light and the decal affect the filler nodes only while those are on their original layer.
	var light := OmniLight3D.new()
	light.light_cull_mask = 1
	var paired_nodes: Array[Node3D] = [light, Decal.new()]
	for paired_node in paired_nodes:
		paired_node.position.z = 20.0
		scene.add_child(paired_node)
	await wait_for_frames()

	var renderer := add_renderer(PACK_PATH)
	var replace_nodes := _replace_nodes.bind(box)
	get_tree().process_frame.connect(replace_nodes)
	await wait_for_load(renderer, GODOT_COLORS)
	get_tree().process_frame.disconnect(replace_nodes)
	assert_colors(SWAPPED_COLORS, "after the load")
	for paired_node in paired_nodes:
		paired_node.free()
	await wait_for_frames()
	assert_equal(
		renderer.get_gbuffers().report().nodes, FILLER_NODE_COUNT + 3, "the number of nodes"
	)

	var compilation_count := _get_draw_compilation_count()
	camera.rotate_y(PI)
	renderer.rain = 1.0
	await wait_for_frames(3)
	assert_equal(
		_get_draw_compilation_count(), compilation_count, "pipelines compiled during draws"
	)
	camera.rotate_y(PI)
	renderer.rain = 0.0

	renderer.options = {"INVERT": true}
	await wait_until(
		func() -> bool: return renderer.get_progress() >= WARMUP_PROGRESS, "the warm-up to start"
	)
	assert_equal(renderer.get_status(), "loading", "the status")
	renderer.options = {"GAIN": 0.5}
	await wait_for_load(renderer, SWAPPED_COLORS)
	assert_colors(HALVED_COLORS, "after a load that superseded another")


func _add_behind_camera(mesh: Mesh) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.position.z = 20.0
	_filler_nodes.add_child(node)
	return node


## Replaces one mesh instance and the directional light.
func _replace_nodes(mesh: Mesh) -> void:
	_filler_nodes.get_child(0).free()
	_add_behind_camera(mesh)
	for sun: Node in get_children().filter(func(node: Node) -> bool: return node is Light3D):
		sun.free()
	add_child(DirectionalLight3D.new())


func _get_draw_compilation_count() -> int:
	return RenderingServer.get_rendering_info(
		RenderingServer.RENDERING_INFO_PIPELINE_COMPILATIONS_DRAW
	)
