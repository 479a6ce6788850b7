extends RefCounted
## Creates the materials, textures and meshes of the test scenes.

## Colours that change under a rotation of their channels and under a colour space conversion.
const ORANGE := Color(0.8, 0.4, 0.2)
const TEAL := Color(0.2, 0.6, 0.4)
const VIOLET := Color(0.4, 0.2, 0.8)


## Returns an unshaded material. It has a nearest filter, because Godot interpolates texels in
## linear space and a pack in sRGB.
static func create_material(color: Color, properties: Dictionary = {}) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST
	material.albedo_color = color
	for property: String in properties:
		material.set(property, properties[property])
	return material


static func create_shaded_material(color: Color = Color.WHITE) -> StandardMaterial3D:
	return create_material(color, {"shading_mode": BaseMaterial3D.SHADING_MODE_PER_PIXEL})


static func create_blended_material(color: Color) -> StandardMaterial3D:
	return create_material(color, {"transparency": BaseMaterial3D.TRANSPARENCY_ALPHA})


static func create_textured_material(texture: Texture2D) -> StandardMaterial3D:
	return create_material(Color.WHITE, {"albedo_texture": texture})


static func create_image(color: Color, size: int = 4) -> Image:
	var image := Image.create_empty(size, size, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return image


static func create_texture(color: Color, size: int = 4) -> ImageTexture:
	return ImageTexture.create_from_image(create_image(color, size))


## Returns a 4 x 4 texture whose texels all differ. [param blue] distinguishes such textures.
static func create_grid_texture(
	blue: float = 0.1, format: Image.Format = Image.FORMAT_RGBA8
) -> ImageTexture:
	var image := create_image(Color.BLACK)
	for y in 4:
		for x in 4:
			image.set_pixel(x, y, Color(0.2 + 0.2 * x, 0.3 + 0.2 * y, blue))
	image.convert(format)
	return ImageTexture.create_from_image(image)


## Returns a texture whose left half is [param color] and whose right half is transparent.
static func create_half_transparent_texture(color: Color) -> ImageTexture:
	var image := create_image(color)
	image.fill_rect(Rect2i(2, 0, 2, 4), Color(color, 0.0))
	return ImageTexture.create_from_image(image)


static func create_quad(size: float, material: Material = null) -> QuadMesh:
	var mesh := QuadMesh.new()
	mesh.size = Vector2(size, size)
	mesh.material = material
	return mesh


static func create_array_mesh(source: PrimitiveMesh, flags: int = 0) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, source.get_mesh_arrays(), [], {}, flags)
	mesh.surface_set_material(0, source.material)
	return mesh


static func create_multimesh(mesh: Mesh, positions: Array[Vector3]) -> MultiMesh:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh
	multimesh.instance_count = positions.size()
	for index in positions.size():
		multimesh.set_instance_transform(index, Transform3D(Basis.IDENTITY, positions[index]))
	return multimesh
