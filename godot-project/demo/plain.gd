extends Node3D
## The scene "plain": a cottage by a pond, built from ordinary nodes with standard materials.

const PlainMaterials := preload("plain_materials.gd")

const POND_POSITION := Vector2(-1.0, 5.0)
const COTTAGE_POSITION := Vector3(-4.0, 0.0, -6.0)
const WATER_LEVEL := -0.25
const GROUND_HALF_EXTENT := 128.0
const GROUND_SUBDIVISIONS := 96

var _materials := PlainMaterials.new()
var _height_noise := FastNoiseLite.new()
var _random := RandomNumberGenerator.new()


func _init() -> void:
	_height_noise.frequency = 0.012
	_random.seed = 5
	_add_ground()
	_add_cottage()
	_add_garden()
	_add_trees()
	_add_plants()
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-40.0, -50.0, 0.0)
	sun.shadow_enabled = true
	add_child(sun)
	var world_environment := WorldEnvironment.new()
	world_environment.environment = Environment.new()
	world_environment.environment.background_mode = Environment.BG_SKY
	world_environment.environment.sky = Sky.new()
	world_environment.environment.sky.sky_material = ProceduralSkyMaterial.new()
	add_child(world_environment)


func _get_ground_height(point: Vector2) -> float:
	var hill_height := (
		(_height_noise.get_noise_2dv(point) + 0.5) * 16.0 * smoothstep(18.0, 90.0, point.length())
	)
	var pond_distance := (
		((point - POND_POSITION) / Vector2(7.5, 4.5)).length()
		+ 0.3 * _height_noise.get_noise_2dv(point * 9.0)
	)
	return maxf(hill_height, 0.0) - 2.0 * smoothstep(1.1, 0.3, pond_distance)


func _add_mesh(mesh: Mesh, material: Material, point: Vector3) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.material_override = material
	node.position = point
	add_child(node)
	return node


func _create_box(size: Vector3) -> BoxMesh:
	var mesh := BoxMesh.new()
	mesh.size = size
	return mesh


func _add_ground() -> void:
	var plane := PlaneMesh.new()
	plane.subdivide_width = GROUND_SUBDIVISIONS
	plane.subdivide_depth = GROUND_SUBDIVISIONS
	var vertices: PackedVector3Array = plane.get_mesh_arrays()[Mesh.ARRAY_VERTEX]
	var ground := SurfaceTool.new()
	ground.begin(Mesh.PRIMITIVE_TRIANGLES)
	for vertex in vertices:
		# The vertex density is highest at the centre of the grid.
		var normalized_point := Vector2(vertex.x, vertex.z)
		var point := (
			normalized_point
			* GROUND_HALF_EXTENT
			* (Vector2(0.2, 0.2) + 0.8 * normalized_point * normalized_point)
		)
		var grass := PlainMaterials.GRASS.lerp(
			PlainMaterials.DRY_GRASS, 0.3 + _height_noise.get_noise_2dv(point * 6.0)
		)
		ground.set_color(
			grass.lerp(PlainMaterials.SAND, smoothstep(-0.02, -0.2, _get_ground_height(point)))
		)
		ground.set_uv(point / 3.0)
		ground.add_vertex(Vector3(point.x, _get_ground_height(point), point.y))
	for index: int in plane.get_mesh_arrays()[Mesh.ARRAY_INDEX]:
		ground.add_index(index)
	ground.generate_normals()
	_add_mesh(ground.commit(), _materials.ground, Vector3.ZERO)
	var water := PlaneMesh.new()
	water.size = Vector2(20.0, 13.0)
	_add_mesh(water, _materials.water, Vector3(POND_POSITION.x, WATER_LEVEL, POND_POSITION.y))


func _add_cottage() -> void:
	var walls := CSGBox3D.new()
	walls.size = Vector3(7.0, 3.0, 5.0)
	walls.position = COTTAGE_POSITION + Vector3.UP * 1.5
	walls.material_override = _materials.plaster
	add_child(walls)
	var windows: Array[AABB] = [
		AABB(Vector3(-2.8, -0.4, 2.2), Vector3(1.3, 1.1, 0.4)),
		AABB(Vector3(1.5, -0.4, 2.2), Vector3(1.3, 1.1, 0.4)),
		AABB(Vector3(3.2, -0.4, -0.8), Vector3(0.4, 1.1, 1.6)),
	]
	var interior := AABB(Vector3(-3.25, -1.4, -2.25), Vector3(6.5, 2.8, 4.5))
	var door := AABB(Vector3(-0.55, -1.4, 2.2), Vector3(1.1, 2.1, 0.4))
	for opening: AABB in windows + [interior, door]:
		var cutter := CSGBox3D.new()
		cutter.operation = CSGShape3D.OPERATION_SUBTRACTION
		cutter.size = opening.size
		cutter.position = opening.get_center()
		walls.add_child(cutter)
	for window in windows:
		var center := walls.position + window.get_center()
		_add_mesh(
			_create_box(window.size - 0.36 * window.get_shortest_axis()), _materials.glass, center
		)
		var sill := _create_box(Vector3(window.size.x, 0.12, window.size.z))
		_add_mesh(sill, _materials.wood, center + Vector3.DOWN * 0.58)
	for corner: Vector2 in [Vector2(-1, -1), Vector2(-1, 1), Vector2(1, -1), Vector2(1, 1)]:
		var post := walls.position + Vector3(3.45 * corner.x, 0.0, 2.45 * corner.y)
		_add_mesh(_create_box(Vector3(0.3, 3.0, 0.3)), _materials.wood, post)

	var gable := PrismMesh.new()
	gable.size = Vector3(5.0, 2.0, 7.0)
	_add_mesh(gable, _materials.wood, COTTAGE_POSITION + Vector3.UP * 4.0).rotate_y(PI / 2.0)
	for side: float in [-1.0, 1.0]:
		var center := COTTAGE_POSITION + Vector3(0.0, 3.9, 1.5 * side)
		_add_mesh(_create_box(Vector3(8.0, 0.16, 3.95)), _materials.roof_tiles, center).rotate_x(
			side * atan(0.8)
		)
	_add_mesh(
		_create_box(Vector3(0.8, 2.2, 0.8)),
		_materials.stone,
		COTTAGE_POSITION + Vector3(-2.0, 4.9, 0.6)
	)
	_add_smoke(COTTAGE_POSITION + Vector3(-2.0, 6.0, 0.6))
	_add_lantern(COTTAGE_POSITION + Vector3(1.0, 2.2, 2.8))
	_add_lantern(COTTAGE_POSITION + Vector3(0.0, 2.2, 0.0))


func _add_smoke(point: Vector3) -> void:
	var smoke := CPUParticles3D.new()
	smoke.mesh = QuadMesh.new()
	smoke.material_override = _materials.smoke
	smoke.position = point
	smoke.amount = 14
	smoke.lifetime = 5.0
	smoke.preprocess = 5.0
	smoke.use_fixed_seed = true
	smoke.seed = 1
	smoke.direction = Vector3.UP
	smoke.spread = 12.0
	smoke.gravity = Vector3(0.12, 0.0, -0.1)
	smoke.initial_velocity_max = 0.8
	smoke.initial_velocity_min = 0.6
	smoke.color_ramp = Gradient.new()
	smoke.color_ramp.colors = [Color(0.8, 0.8, 0.8, 0.8), Color(1.0, 1.0, 1.0, 0.1)]
	add_child(smoke)


func _add_lantern(point: Vector3) -> void:
	var light := OmniLight3D.new()
	light.omni_range = 7.0
	light.light_color = PlainMaterials.FLAME
	_add_mesh(_create_box(Vector3(0.22, 0.3, 0.22)), _materials.lantern, point).add_child(light)
	_add_mesh(_create_box(Vector3(0.32, 0.06, 0.32)), _materials.wood, point + Vector3.UP * 0.18)


func _add_garden() -> void:
	var fence := GridMap.new()
	fence.cell_size = Vector3.ONE
	fence.mesh_library = MeshLibrary.new()
	var parts := SurfaceTool.new()
	parts.append_from(_create_box(Vector3(0.14, 1.0, 0.14)), 0, Transform3D())
	for height: float in [-0.1, 0.28]:
		var rail := Transform3D(Basis(), Vector3(-0.5, height, 0.0))
		parts.append_from(_create_box(Vector3(1.0, 0.1, 0.06)), 0, rail)
	parts.set_material(_materials.wood)
	fence.mesh_library.create_item(0)
	fence.mesh_library.set_item_mesh(0, parts.commit())
	for x in range(0, 7):
		fence.set_cell_item(Vector3i(x, 0, -5), 0)
	add_child(fence)

	for step in 9:
		var point := Vector3(-4.0 + 0.14 * step * step, 0.0, -2.9 + 1.5 * sqrt(step) - 0.25 * step)
		_add_mesh(_create_box(Vector3(0.7, 0.12, 0.55)), _materials.stone, point).rotate_y(
			_random.randf()
		)
	_add_mesh(_create_box(Vector3(0.6, 0.9, 0.6)), _materials.stone, Vector3(4.5, 0.45, -2.0))
	_add_mesh(SphereMesh.new(), _materials.brass, Vector3(4.5, 1.35, -2.0)).scale *= 0.9
	_add_mesh(_create_box(Vector3(0.12, 1.7, 0.12)), _materials.wood, Vector3(-6.5, 0.85, 0.3))
	_add_lantern(Vector3(-6.5, 1.85, 0.3))


func _add_trees() -> void:
	var trunk := CylinderMesh.new()
	trunk.top_radius = 0.16
	trunk.bottom_radius = 0.3
	trunk.height = 4.0
	trunk.radial_segments = 7
	trunk.rings = 2
	var wood := SurfaceTool.new()
	wood.append_from(trunk, 0, Transform3D(Basis(), Vector3.UP * 1.8))
	wood.set_material(_materials.wood)
	var leaf_cluster := SphereMesh.new()
	leaf_cluster.radial_segments = 7
	leaf_cluster.rings = 3
	var crown := SurfaceTool.new()
	for index in 7:
		var offset := Vector3(1.2, 0.0, 0.0).rotated(Vector3.UP, index * 2.4) * (1.0 - index / 8.0)
		var size := Basis.from_scale(Vector3(2.6, 2.0, 2.6))
		crown.append_from(
			leaf_cluster, 0, Transform3D(size, offset + Vector3.UP * (3.5 + 0.33 * index))
		)
	crown.set_material(_materials.leaves)
	var positions: Array[Vector2] = [Vector2(-11.5, 0.0), Vector2(3.0, -9.5), Vector2(-11.0, 11.0)]
	for index in 70:
		positions.append(
			Vector2.LEFT.rotated(_random.randf_range(-2.2, 2.2)) * _random.randf_range(17.0, 75.0)
		)
	_add_instances(crown.commit(wood.commit()), positions, 0.9, 1.4)


func _add_plants() -> void:
	for plant: Array in [
		[_materials.grass, 2200], [_materials.poppy, 90], [_materials.dandelion, 90]
	]:
		var card := QuadMesh.new()
		card.center_offset.y = 0.5
		var arrays := card.get_mesh_arrays()
		# Upward normals give the plants the same lighting as the ground.
		arrays[Mesh.ARRAY_NORMAL] = PackedVector3Array(
			[Vector3.UP, Vector3.UP, Vector3.UP, Vector3.UP]
		)
		var mesh := ArrayMesh.new()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		mesh.surface_set_material(0, plant[0])
		var positions: Array[Vector2] = []
		while positions.size() < plant[1]:
			var point := (
				Vector2(4.0, 4.0)
				+ Vector2.from_angle(_random.randf() * TAU) * _random.randf() * 24.0
			)
			if (
				_get_ground_height(point) > -0.06
				and not Rect2(-8.0, -9.0, 8.0, 9.0).has_point(point)
			):
				positions.append(point)
		_add_instances(mesh, positions, 0.35, 0.65)


func _add_instances(
	mesh: Mesh, positions: Array[Vector2], min_scale: float, max_scale: float
) -> void:
	var node := MultiMeshInstance3D.new()
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.mesh = mesh
	node.multimesh.instance_count = positions.size()
	for index in positions.size():
		var point := positions[index]
		var instance_basis := (
			Basis(Vector3.UP, _random.randf() * TAU) * _random.randf_range(min_scale, max_scale)
		)
		node.multimesh.set_instance_transform(
			index, Transform3D(instance_basis, Vector3(point.x, _get_ground_height(point), point.y))
		)
	add_child(node)
