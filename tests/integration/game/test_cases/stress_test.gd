extends "../test_case.gd"
## Applies seeded random changes to a scene. The log must have no errors, and the scene must render
## correctly afterwards.

const FRAME_COUNT := 200
const CHANGES_PER_FRAME := 6
const GROUP := &"stress_test"
const NODE_CLASSES: Array[StringName] = [
	&"MeshInstance3D",
	&"MultiMeshInstance3D",
	&"CPUParticles3D",
	&"GPUParticles3D",
	&"CSGBox3D",
	&"Sprite3D",
	&"Label3D",
	&"GridMap",
	&"Skeleton3D",
	&"OmniLight3D",
	&"DirectionalLight3D",
	&"Decal",
	&"Camera3D",
	&"SubViewport",
]

var _random := RandomNumberGenerator.new()
var _renderer: IrisRenderer
var _test_root := Node3D.new()
var _retained_meshes: Array[Mesh] = []
var _materials: Array[StandardMaterial3D] = [StandardMaterial3D.new(), StandardMaterial3D.new()]


func run() -> void:
	_random.seed = arguments[0].to_int()
	_renderer = add_renderer(PACK_PATH)
	add_child(_test_root)
	await wait_for_load(_renderer)
	for frame in FRAME_COUNT:
		for change in CHANGES_PER_FRAME:
			_apply_random_change()
		if frame % 100 in [5, 10]:
			_renderer.pack_path = "" if _renderer.pack_path == PACK_PATH else PACK_PATH
		if frame % 100 == 50:
			_renderer.reload()
		if frame % 100 == 80:
			get_tree().reload_current_scene()
		await wait_for_frames()
	_test_root.free()
	get_tree().reload_current_scene()
	await wait_for_frames(2)
	await wait_for_load(_renderer)
	assert_colors(SWAPPED_COLORS, "after the random changes")
	assert_equal(_renderer.get_gbuffers().report().nodes, 2, "the number of nodes")
	_renderer.free()
	await wait_for_frames(2)
	assert_colors(GODOT_COLORS, "after freeing the renderer")


func _apply_random_change() -> void:
	var nodes := get_tree().get_nodes_in_group(GROUP)
	if nodes.size() < 2 or _random.randf() < 0.35:
		var parent: Node = _choose_random(nodes + [_test_root, _test_root, _test_root])
		var created: Node = ClassDB.instantiate(_choose_random(NODE_CLASSES))
		created.add_to_group(GROUP, true)
		parent.add_child(_assign_resources(created))
		return
	var node: Node = _choose_random(nodes)
	var other: Node = _choose_random(nodes)
	match _random.randi_range(0, 9):
		0:
			node.free()
		1:
			node.queue_free()
		2 when node != other and not node.is_ancestor_of(other):
			node.reparent(other)
		3 when node.get_child_count() < 3:
			_test_root.add_child(node.duplicate())
		4:
			node.set(&"visible", _random.randf() < 0.7)
		5:
			node.set(&"scale", Vector3.ONE * _choose_random([0.01, 1.0, -2.0]))
		6:
			node.set(
				&"material_override",
				_choose_random([null, _choose_random(_materials), ShaderMaterial.new()])
			)
		7:
			node.set_meta(&"iris_role", _choose_random(["entity", "hand", "particles", "weather"]))
			_renderer.refresh(node)
		8:
			_choose_random(_materials).transparency = _random.randi_range(0, 2)
		_:
			_assign_resources(node)


## Assigns random new resources, or null, to [param node]. set() ignores unknown properties.
func _assign_resources(node: Node) -> Node:
	var mesh: PrimitiveMesh = _choose_random([BoxMesh, QuadMesh]).new()
	mesh.material = _choose_random(_materials)
	if node is not MeshInstance3D:
		# For some node types, Godot logs an error if replacing a mesh frees the previous one.
		_retained_meshes.append(mesh)
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh
	multimesh.instance_count = _random.randi_range(0, 3)
	var library := MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, mesh)
	var resources := {
		&"mesh": mesh,
		&"draw_pass_1": mesh,
		&"multimesh": multimesh,
		&"mesh_library": library,
		&"texture": GradientTexture2D.new(),
		&"environment": Environment.new(),
		&"process_material": ParticleProcessMaterial.new(),
	}
	for property: StringName in resources:
		# Godot logs an error for a CPUParticles3D with no mesh.
		var is_assigned := node is CPUParticles3D or _random.randf() < 0.8
		node.set(property, resources[property] if is_assigned else null)
	node.set(&"position", Vector3(_random.randfn(), _random.randfn(), _random.randfn()))
	node.set(&"current", true)
	if node is GridMap:
		node.set_cell_item(Vector3i(_random.randi_range(0, 2), 0, 0), 0)
	return node


func _choose_random(choices: Array) -> Variant:
	return choices[_random.randi() % choices.size()]
