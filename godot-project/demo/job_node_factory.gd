extends RefCounted
## Builds the nodes that one entry of a job file describes.

const VoxelScene := preload("voxel_scene.gd")

const EYE_MEDIUMS: PackedStringArray = ["Air", "Water", "Lava", "PowderSnow"]
const DIMENSIONS: PackedStringArray = ["Overworld", "Nether", "End"]


static func create_scene(config: Dictionary) -> Node:
	if config.nodes == null:
		return VoxelScene.new(config.scene_directory)
	var resource := load(config.nodes)
	if resource is PackedScene:
		return (resource as PackedScene).instantiate()
	return (resource as GDScript).new()


static func create_camera(replay: Dictionary) -> Camera3D:
	var camera := Camera3D.new()
	camera.fov = replay.fov
	camera.near = replay.near
	camera.far = replay.far
	apply_pose(camera, replay.poses[0])
	return camera


static func apply_pose(node: Node3D, pose: Dictionary) -> void:
	var elements: Array = pose.rotation
	var basis := Basis(
		_to_vector3(elements), _to_vector3(elements.slice(3)), _to_vector3(elements.slice(6))
	)
	node.transform = Transform3D(basis, _to_vector3(pose.position))


## Returns the first IrisRenderer in [param scene], or else a new one. An existing renderer keeps
## its settings, except that a non-empty [code]config.pack[/code] replaces its pack and options.
static func configure_renderer(config: Dictionary, scene: Node) -> IrisRenderer:
	var existing_renderers := scene.find_children("*", "IrisRenderer")
	var renderer: IrisRenderer = (
		_create_renderer(config.replay.world, scene)
		if existing_renderers.is_empty()
		else existing_renderers[0]
	)
	if config.pack != "":
		renderer.pack_path = config.pack
		renderer.options = config.options
		renderer.profile = config.profile
	renderer.remember_options = config.interactive
	renderer.remember_pack = false
	return renderer


static func _create_renderer(world: Dictionary, scene: Node) -> IrisRenderer:
	var renderer := IrisRenderer.new()
	for key: String in [
		"time", "day", "rain", "thunder", "biome", "render_distance", "cloud_height"
	]:
		renderer.set(key, world[key])
	renderer.uniforms = world.uniforms
	renderer.held_items = world.held_items
	renderer.held_light = Vector2i(world.held_light[0], world.held_light[1])
	# The OpenGL reference has no sea level of its own.
	renderer.detect_sea_level = false
	renderer.eye_brightness = Vector2i(world.eye_brightness[0], world.eye_brightness[1])
	renderer.eye_medium = EYE_MEDIUMS.find(world.eye_medium)
	renderer.dimension = DIMENSIONS.find(world.dimension)
	for key: String in ["sky_color", "fog_color"]:
		if world[key] != null:
			renderer.set(key, Color(world[key][0], world[key][1], world[key][2]))
	if scene is VoxelScene:
		renderer.block_names = (scene as VoxelScene).block_names
	return renderer


static func _to_vector3(components: Array) -> Vector3:
	return Vector3(components[0], components[1], components[2])
