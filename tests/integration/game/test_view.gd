extends SubViewport
## A small viewport with its own world, a camera and a black background.
##
## The camera is at the origin with a field of view of 90 degrees, so a metre at [constant CENTER]
## is 8 pixels wide, and the edges of a quad there lie between pixel centres.

const Factory := preload("scene_factory.gd")

const DEFAULT_SIZE := Vector2i(64, 64)
const CENTER := Vector3(0, 0, -4)

var camera := Camera3D.new()
## The parent of the nodes that [method reset] frees.
var content := Node3D.new()
var environment: Environment
## Null in a view that Godot draws.
var renderer: IrisRenderer

var _world_environment := WorldEnvironment.new()


func _init() -> void:
	own_world_3d = true
	render_target_update_mode = SubViewport.UPDATE_ALWAYS
	for child: Node in [camera, content, _world_environment]:
		add_child(child)
	reset()


## Frees the content, and restores the settings of the viewport, the camera and the environment.
func reset() -> void:
	for child in content.get_children():
		child.free()
	size = DEFAULT_SIZE
	transparent_bg = false
	camera.transform = Transform3D.IDENTITY
	camera.set_perspective(90.0, 0.05, 100.0)
	camera.cull_mask = 0xfffff
	environment = Environment.new()
	environment.background_mode = Environment.BG_COLOR
	_world_environment.environment = environment


## Adds [param node] to [param parent], or by default to the content.
func add_node(node: Node3D, position := Vector3.ZERO, parent: Node = null) -> Node3D:
	node.position = position
	(parent if parent != null else content).add_child(node)
	return node


func add_mesh(mesh: Mesh, position := CENTER, parent: Node = null) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = mesh
	return add_node(node, position, parent)


## Adds a square that faces +z, with [param material] on its mesh.
func add_quad(material: Material, position := CENTER, edge_length := 1.0) -> MeshInstance3D:
	return add_mesh(Factory.create_quad(edge_length, material), position)


## Adds a shaded box that fills [param bounds].
func add_box(bounds: AABB) -> MeshInstance3D:
	var mesh := BoxMesh.new()
	mesh.size = bounds.size
	mesh.material = Factory.create_shaded_material()
	return add_mesh(mesh, bounds.get_center())


## Adds a shaded horizontal square around the y axis.
func add_ground(edge_length: float, height := 0.0) -> MeshInstance3D:
	var mesh := PlaneMesh.new()
	mesh.size = Vector2(edge_length, edge_length)
	mesh.material = Factory.create_shaded_material()
	return add_mesh(mesh, Vector3(0, height, 0))


## Adds a directional light that shines from [param direction].
func add_sun(direction: Vector3) -> DirectionalLight3D:
	var sun := DirectionalLight3D.new()
	sun.basis = Basis.looking_at(-direction)
	return add_node(sun)


## Adds a viewport of the same size that shares this world and has its own camera.
func add_viewport() -> SubViewport:
	var viewport := SubViewport.new()
	viewport.size = size
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	viewport.add_child(Camera3D.new())
	content.add_child(viewport)
	return viewport


func look_down_from(position: Vector3) -> void:
	camera.look_at_from_position(position, position + Vector3.DOWN, Vector3.FORWARD)


## Returns the colour of the last frame at the projection of [param position].
func read_color(position := CENTER) -> Color:
	return get_texture().get_image().get_pixelv(camera.unproject_position(position))
