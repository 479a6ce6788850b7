extends "../view_test_case.gd"
## The light levels and the uniforms that a pack reads describe the level, with no settings.

## Minecraft has light levels from 0 to 15, and sky light loses one level in each metre.
const MAX_LIGHT_LEVEL := 15.0
## eyeBrightness is 16 times the light level.
const FULL_EYE_BRIGHTNESS := 240.0
const EYE_OFFSET := Vector3(0, 1.5, 0)
const ROOM_INTERIOR := AABB(Vector3(-4, 0, -4), Vector3(8, 3, 8))
const WALL_THICKNESS := 0.5
const LIGHT_GRID_SIZE := Vector2i(20, 10)
## worldTime is an integer, and the sun moves by up to 0.02 degrees in a tick.
const DIRECTION_TOLERANCE_DEGREES := 0.05
## The far plane is computed from 32-bit matrix elements, with cancellation.
const FAR_PLANE_TOLERANCE := 0.002


func _test_shadow_direction() -> void:
	await use_pack("shadows")
	view.look_down_from(Vector3(0, 8, 0))
	view.add_ground(16.0)
	view.add_box(AABB(Vector3(-1, 3, -1), Vector3(2, 2, 2)))
	var sun := view.add_sun(Vector3.ONE)
	for azimuth: float in [20.0, 135.0, 250.0]:
		var direction := _get_direction(azimuth, 40.0)
		sun.basis = Basis.looking_at(-direction)
		var shadow_position := Vector3(0, 4, 0) - direction * 4.0 / direction.y
		var context := " at azimuth %s" % azimuth
		await assert_next_color(SHADOW_COLOR, "the shadow of the box" + context, shadow_position)
		assert_color(LIT_COLOR, "the ground opposite the shadow" + context, -shadow_position)


func _test_sky_light_in_room() -> void:
	await use_pack("lighting")
	var floor_position := Vector3.ZERO
	view.add_ground(40.0)
	var roof := _add_room(ROOM_INTERIOR)
	await _wait_for_sky_light(floor_position, 0, 1, "in a closed room")
	view.content.remove_child(roof)
	await _wait_for_sky_light(floor_position, 15, 15, "after the roof is removed")
	view.content.add_child(roof)
	await _wait_for_sky_light(floor_position, 0, 1, "after the roof is added")
	roof.position.x += 20.0
	await _wait_for_sky_light(floor_position, 15, 15, "after the roof is moved away")
	roof.position.x -= 20.0
	await _wait_for_sky_light(floor_position, 0, 1, "after the roof is moved back")

	assert_equal(read_block_light(floor_position), 0.0, "the block light in an unlit room")
	view.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	view.environment.ambient_light_color = Color.WHITE
	view.environment.ambient_light_energy = 0.16
	await draw_frames()
	assert_in_range(
		read_block_light(floor_position), 0.35, 0.45, "the block light from ambient light"
	)
	view.add_node(OmniLight3D.new(), Vector3(0, 2, 0))
	await draw_frames()
	assert_in_range(read_block_light(floor_position), 0.5, 1.0, "the block light in a lit room")

	await _wait_for_sky_light(Vector3(0, 3.5, 0), 15, 15, "on the roof")
	await _wait_for_sky_light(Vector3(10, 0, 0), 15, 15, "in the open")


func _test_sky_light_in_tunnel() -> void:
	await use_pack("lighting")
	view.add_ground(80.0)
	# The entrance is at z = 0.
	_add_room(AABB(Vector3(-2, 0, -30), Vector3(4, 3, 30)), false)
	await _wait_for_sky_light(Vector3(0, 0, -20), 0, 1, "20 m into a tunnel")
	await _wait_for_sky_light(Vector3(0, 0, -8), 5, 9, "8 m into a tunnel")
	await _wait_for_sky_light(Vector3(0, 0, -2), 11, 14.5, "2 m into a tunnel")


func _test_sky_light_under_awning() -> void:
	await use_pack("lighting")
	view.add_ground(40.0)
	view.add_box(AABB(Vector3(-2, 3, -2), Vector3(4, 0.2, 4)))
	await _wait_for_sky_light(Vector3.ZERO, 12, 14.5, "2 m from the edge of an awning")


func _test_sky_light_under_multimesh() -> void:
	await use_pack("lighting")
	view.add_ground(40.0)
	var roof := BoxMesh.new()
	roof.size = Vector3(4, 0.2, 4)
	var node: MultiMeshInstance3D = view.add_node(MultiMeshInstance3D.new(), Vector3(0, 3, 0))
	var positions: Array[Vector3] = [Vector3.ZERO, Vector3(-12, 0, 0), Vector3(12, 0, 0)]
	node.multimesh = Factory.create_multimesh(roof, positions)
	await _wait_for_sky_light(Vector3.ZERO, 12, 14.5, "under an instance")
	node.multimesh.set_instance_transform(0, Transform3D(Basis.IDENTITY, Vector3(8, 0, 0)))
	await _wait_for_sky_light(Vector3.ZERO, 15, 15, "after a move that keeps the bounds")
	await _wait_for_sky_light(Vector3(12, 0, 0), 10, 14.5, "under the last instance")
	node.multimesh.visible_instance_count = 2
	await _wait_for_sky_light(Vector3(12, 0, 0), 15, 15, "under an instance that is not visible")


func _test_many_local_lights() -> void:
	await use_pack("lighting")
	view.size = Vector2i(128, 64)
	view.look_down_from(Vector3(0, 34, 0))
	var tile := PlaneMesh.new()
	tile.material = Factory.create_shaded_material()
	var tile_positions: Array[Vector3] = []
	for x in LIGHT_GRID_SIZE.x:
		for z in LIGHT_GRID_SIZE.y:
			var position := Vector3(x * 6 - 57, 0, z * 6 - 27)
			tile_positions.append(position)
			view.add_mesh(tile, position)
			view.add_node(_create_local_light((x + z) % 2 == 0), position + Vector3.UP)
	var unlit_position := Vector3(63, 0, 3)
	view.add_mesh(tile, unlit_position)
	await draw_frames()
	var is_lit := func(position: Vector3) -> bool: return read_block_light(position) > 0.25
	assert_equal(tile_positions.filter(is_lit).size(), tile_positions.size(), "the lit tile count")
	assert_equal(read_block_light(unlit_position), 0.0, "the block light outside every range")


func _test_sun_direction() -> void:
	await use_pack("lighting")
	view.camera.rotation = Vector3(-0.3, 1.1, 0.2)
	_set_sky_color(Color.SKY_BLUE)
	var sun := view.add_sun(Vector3.ONE)
	# The pack's sun path reaches an elevation of 65 degrees.
	for angles: Vector2 in [Vector2(0, 50), Vector2(70, 10), Vector2(160, 60), Vector2(285, 30)]:
		sun.basis = Basis.looking_at(-_get_direction(angles.x, angles.y))
		await draw_frames()
		var context := "at azimuth %s and elevation %s" % [angles.x, angles.y]
		_assert_direction(Uniform.SHADOW_LIGHT_DIRECTION, sun.basis.z, context)
		_assert_direction(Uniform.SUN_DIRECTION_FROM_ANGLE, sun.basis.z, context)
		_assert_direction(Uniform.SUN_DIRECTION_FROM_TIME, sun.basis.z, context)


func _test_night() -> void:
	await use_pack("lighting")
	var light := view.add_sun(_get_direction(120.0, 40.0))
	_set_sky_color(Color.SKY_BLUE)
	await draw_frames()
	assert_in_range(read_uniform(Uniform.SUN_ANGLE).x, 0.05, 0.45, "sunAngle under a white light")
	light.light_color = Color(0.5, 0.6, 1.0)
	light.light_energy = 0.2
	_set_sky_color(Color(0.01, 0.01, 0.04))
	await draw_frames()
	assert_in_range(read_uniform(Uniform.SUN_ANGLE).x, 0.55, 0.95, "sunAngle under a dim light")
	_assert_direction(Uniform.SHADOW_LIGHT_DIRECTION, light.basis.z, "at night")
	_assert_direction(Uniform.SUN_DIRECTION_FROM_ANGLE, -light.basis.z, "at night")
	view.renderer.time = 6000
	await draw_frames()
	assert_in_range(read_uniform(Uniform.SUN_ANGLE).x, 0.249, 0.251, "sunAngle with time = 6000")
	remove_renderer()


func _test_eye_brightness() -> void:
	await use_pack("lighting")
	assert_equal(view.renderer.eye_brightness, Vector2i(-1, -1), "the default eye_brightness")
	var read_block_level := func() -> float: return read_uniform(Uniform.EYE_BRIGHTNESS).x
	var read_sky_level := func() -> float: return read_uniform(Uniform.EYE_BRIGHTNESS).y
	view.add_ground(40.0)
	_add_room(ROOM_INTERIOR)
	view.camera.position = EYE_OFFSET
	await wait_for_range(read_sky_level, 0, 16, "eyeBrightness.y in a closed room")
	assert_equal(read_block_level.call(), 0.0, "eyeBrightness.x in an unlit room")
	view.add_node(OmniLight3D.new(), EYE_OFFSET + Vector3.RIGHT)
	await draw_frames()
	assert_in_range(read_block_level.call(), 120, FULL_EYE_BRIGHTNESS, "eyeBrightness.x by a light")

	view.renderer.eye_brightness = Vector2i(3, 11)
	await draw_frames()
	assert_equal(read_uniform(Uniform.EYE_BRIGHTNESS), Vector3(48, 176, 0), "a set eye_brightness")
	view.renderer.eye_brightness = Vector2i(-1, -1)
	view.camera.position.x = 12.0
	await wait_for_range(
		read_sky_level, FULL_EYE_BRIGHTNESS, FULL_EYE_BRIGHTNESS, "eyeBrightness.y in the open"
	)


func _test_eye_medium() -> void:
	await use_pack("lighting")
	assert_equal(view.renderer.eye_medium, 4, "the default eye_medium")
	view.add_ground(40.0, -6.0)
	view.add_ground(10.0).set_meta("iris_block", "water")
	view.camera.position = Vector3(1, -2, 1)
	await _wait_for_eye_medium(1, "below the water surface")
	view.camera.position = Vector3(1, 0.5, 1)
	await _assert_next_eye_medium(0, "above the water surface")
	view.renderer.eye_medium = 2
	await _assert_next_eye_medium(2, "with eye_medium = 2")
	view.renderer.eye_medium = 0
	view.camera.position = Vector3(1, -2, 1)
	await _assert_next_eye_medium(0, "below the water surface with eye_medium = 0")
	view.renderer.eye_medium = 4
	await _assert_next_eye_medium(1, "below the water surface with eye_medium = 4")
	view.camera.position = Vector3(12, -2, 1)
	await _assert_next_eye_medium(0, "beside the water")


func _test_sea_level() -> void:
	remove_renderer()
	var read_altitude := func() -> float: return read_uniform(Uniform.EYE_ALTITUDE).x
	for height: float in [500.0, 0.0]:
		view.reset()
		view.add_ground(40.0, height)
		view.camera.position = Vector3(0, height, 0) + EYE_OFFSET
		# The second level replaces the first under a running renderer, as in a scene change.
		await use_pack("lighting")
		await wait_for_range(read_altitude, 63, 70, "eyeAltitude on ground at y = %s" % height)
	var ground_altitude: float = read_altitude.call()
	view.camera.position.y += 30.0
	await draw_frames(10)
	assert_in_range(read_altitude.call() - ground_altitude, 29.99, 30.01, "a climb of 30 m")

	assert_equal(view.renderer.detect_sea_level, true, "the default detect_sea_level")
	view.renderer.sea_level = -100.0
	assert_equal(view.renderer.detect_sea_level, false, "detect_sea_level with a set sea_level")
	await draw_frames()
	assert_equal(read_altitude.call(), 63.0 + 100.0 + view.camera.position.y, "a set sea_level")
	remove_renderer()


func _test_distant_geometry() -> void:
	await use_pack("lighting")
	view.camera.near = 1.0
	view.camera.far = 1000.0
	var material := Factory.create_material(ORANGE)
	for distance: float in [300.0, 900.0]:
		var position := Vector3(0, 0, -distance)
		var node := view.add_quad(material, position, distance / 8.0)
		var read_far := func() -> float: return read_uniform(Uniform.FAR).x
		await wait_for_range(read_far, distance, INF, "far with geometry at %s m" % distance)
		assert_equal(read_block_light(position), 1.0, "an unshaded surface at %s m" % distance)
		var ratio: float = read_uniform(Uniform.PROJECTION_FAR_PLANE).x / (4.0 * read_far.call())
		var description := "the far plane divided by 4 * far, with geometry at %s m" % distance
		assert_in_range(ratio, 1.0 - FAR_PLANE_TOLERANCE, 1.0 + FAR_PLANE_TOLERANCE, description)
		node.free()


## Adds walls and a roof around [param interior], and returns the roof. The front is towards +z.
func _add_room(interior: AABB, has_front_wall := true) -> MeshInstance3D:
	var exterior := interior.grow(WALL_THICKNESS)
	if not has_front_wall:
		exterior.size.z -= WALL_THICKNESS
	var side_wall_size := Vector3(WALL_THICKNESS, exterior.size.y, exterior.size.z)
	var end_wall_size := Vector3(exterior.size.x, exterior.size.y, WALL_THICKNESS)
	var roof_size := Vector3(exterior.size.x, WALL_THICKNESS, exterior.size.z)
	view.add_box(AABB(exterior.position, side_wall_size))
	view.add_box(AABB(exterior.end - side_wall_size, side_wall_size))
	view.add_box(AABB(exterior.position, end_wall_size))
	if has_front_wall:
		view.add_box(AABB(exterior.end - end_wall_size, end_wall_size))
	return view.add_box(AABB(exterior.end - roof_size, roof_size))


## Returns a light with a range of 3 m that shines downwards.
func _create_local_light(is_spot_light: bool) -> Light3D:
	var light: Light3D = SpotLight3D.new() if is_spot_light else OmniLight3D.new()
	light.set_param(Light3D.PARAM_RANGE, 3.0)
	light.set_param(Light3D.PARAM_SPOT_ANGLE, 80.0)
	light.rotation.x = -PI / 2.0
	return light


func _set_sky_color(color: Color) -> void:
	var material := ProceduralSkyMaterial.new()
	material.sky_top_color = color
	material.sky_horizon_color = color
	material.ground_horizon_color = color
	view.environment.background_mode = Environment.BG_SKY
	view.environment.sky = Sky.new()
	view.environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
	view.environment.sky.sky_material = material


func _get_direction(azimuth_degrees: float, elevation_degrees: float) -> Vector3:
	var direction := Vector3.RIGHT.rotated(Vector3.BACK, deg_to_rad(elevation_degrees))
	return direction.rotated(Vector3.UP, deg_to_rad(azimuth_degrees))


func _assert_direction(uniform: Uniform, world_direction: Vector3, context: String) -> void:
	var expected := view.camera.basis.inverse() * world_direction
	var actual := read_uniform(uniform)
	var message := (
		"%s %s: expected %s, got %s" % [Uniform.keys()[uniform], context, expected, actual]
	)
	assert_true(actual.distance_to(expected) <= deg_to_rad(DIRECTION_TOLERANCE_DEGREES), message)


## Looks down at [param position], and waits until its sky light level is in the range.
func _wait_for_sky_light(
	position: Vector3, min_level: float, max_level: float, context: String
) -> void:
	view.look_down_from(position + EYE_OFFSET)
	var read_level := func() -> float: return read_sky_light(position) * MAX_LIGHT_LEVEL
	await wait_for_range(read_level, min_level, max_level, "the sky light level " + context)


func _wait_for_eye_medium(expected: int, context: String) -> void:
	var read_medium := func() -> float: return read_uniform(Uniform.IS_EYE_IN_WATER).x
	await wait_for_range(read_medium, expected, expected, "isEyeInWater " + context)


func _assert_next_eye_medium(expected: int, context: String) -> void:
	await draw_frames()
	assert_equal(int(read_uniform(Uniform.IS_EYE_IN_WATER).x), expected, "isEyeInWater " + context)
