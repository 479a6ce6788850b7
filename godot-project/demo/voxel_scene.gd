extends Node3D
## Loads a generated scene as meshes that use the voxel vertex layout.

const VoxelMaterial := preload("res://addons/gdiris/voxel/voxel_material.gd")

const TEXTURE_FILES: Dictionary[String, String] = {
	"albedo_array": "albedo.png", "normal_array": "normals.png", "specular_array": "specular.png"
}

var block_names: PackedStringArray


func _init(directory: String) -> void:
	var manifest: Dictionary = JSON.parse_string(
		FileAccess.get_file_as_string(directory.path_join("scene.json"))
	)
	block_names = manifest.blocks
	var materials := _create_materials(directory, manifest.tiles)
	var file := FileAccess.open(directory.path_join("meshes.bin"), FileAccess.READ)
	for entry: Dictionary in manifest.meshes:
		var instance := MeshInstance3D.new()
		instance.mesh = _read_mesh(file, entry.vertices, entry.indices)
		instance.material_override = materials[entry.layer]
		instance.position = Vector3(entry.origin[0], entry.origin[1], entry.origin[2])
		add_child(instance)
	_add_default_lighting()


func _create_materials(directory: String, tile_count: int) -> Dictionary[String, Material]:
	var materials: Dictionary[String, Material] = {}
	var arrays: Dictionary[String, Texture2DArray] = {}
	for parameter in TEXTURE_FILES:
		arrays[parameter] = _load_texture_array(
			directory.path_join(TEXTURE_FILES[parameter]), tile_count
		)
	for layer: String in VoxelMaterial.Layer:
		var material := VoxelMaterial.new()
		material.layer = VoxelMaterial.Layer[layer]
		for parameter in arrays:
			material.set_shader_parameter(parameter, arrays[parameter])
		materials[layer.to_lower()] = material
	return materials


func _load_texture_array(path: String, tile_count: int) -> Texture2DArray:
	var strip := Image.load_from_file(path)
	var tile_size := strip.get_width()
	var tiles: Array[Image] = []
	for tile in tile_count:
		tiles.append(strip.get_region(Rect2i(0, tile * tile_size, tile_size, tile_size)))
		tiles[tile].generate_mipmaps()
	var array := Texture2DArray.new()
	array.create_from_images(tiles)
	return array


func _read_mesh(file: FileAccess, vertex_count: int, index_count: int) -> ArrayMesh:
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = file.get_buffer(vertex_count * 12).to_vector3_array()
	arrays[Mesh.ARRAY_NORMAL] = file.get_buffer(vertex_count * 12).to_vector3_array()
	arrays[Mesh.ARRAY_TEX_UV] = file.get_buffer(vertex_count * 8).to_vector2_array()
	arrays[Mesh.ARRAY_TEX_UV2] = file.get_buffer(vertex_count * 8).to_vector2_array()
	arrays[Mesh.ARRAY_COLOR] = file.get_buffer(vertex_count * 16).to_color_array()
	arrays[Mesh.ARRAY_CUSTOM0] = file.get_buffer(vertex_count * 4)
	arrays[Mesh.ARRAY_INDEX] = file.get_buffer(index_count * 4).to_int32_array()
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh


## Adds the sun and the environment that Godot uses when no pack is active.
func _add_default_lighting() -> void:
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-55.0, 30.0, 0.0)
	add_child(sun)
	var world_environment := WorldEnvironment.new()
	world_environment.environment = Environment.new()
	world_environment.environment.background_mode = Environment.BG_COLOR
	world_environment.environment.background_color = Color(0.55, 0.68, 0.9)
	world_environment.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	world_environment.environment.ambient_light_color = Color(0.6, 0.65, 0.75)
	add_child(world_environment)
