extends RefCounted
## The materials of the scene "plain". The metadata "iris_block" gives a material's block name.

const GRASS := Color(0.36, 0.55, 0.22)
const DRY_GRASS := Color(0.5, 0.6, 0.26)
const SAND := Color(0.8, 0.73, 0.54)
const FLAME := Color(1.0, 0.8, 0.45)
const TEXTURE_SIZE := 64

var ground := _create_noise_material(Color.WHITE, Vector2(24.0, 24.0))
var plaster := _enable_triplanar(_create_noise_material(Color(0.9, 0.85, 0.74), Vector2(3.0, 3.0)))
var wood := _enable_triplanar(_create_noise_material(Color(0.45, 0.31, 0.19), Vector2(20.0, 2.0)))
var stone := _enable_triplanar(_create_noise_material(Color(0.6, 0.6, 0.58), Vector2(9.0, 9.0)))
var roof_tiles := _enable_triplanar(
	_create_textured_material(Color(0.68, 0.29, 0.2), _get_roof_tile_texel)
)
var leaves := _create_plant_material("oak_leaves", Color(0.36, 0.6, 0.22), _get_leaf_texel)
var grass := _create_plant_material("short_grass", Color(0.42, 0.62, 0.25), _get_grass_texel)
var poppy := _create_plant_material(
	"poppy", Color.WHITE, _get_flower_texel.bind(Color(0.85, 0.16, 0.14))
)
var dandelion := _create_plant_material(
	"dandelion", Color.WHITE, _get_flower_texel.bind(Color(0.98, 0.85, 0.2))
)
var water := _create_translucent_material("water", Color(0.25, 0.46, 0.85, 0.7))
var glass := _create_translucent_material("light_blue_stained_glass", Color(0.7, 0.85, 0.95, 0.3))
var smoke := _create_textured_material(Color.WHITE, _get_smoke_texel)
var lantern := StandardMaterial3D.new()
var brass := StandardMaterial3D.new()


func _init() -> void:
	for material: StandardMaterial3D in [ground, smoke]:
		material.vertex_color_use_as_albedo = true
		material.vertex_color_is_srgb = true
	smoke.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	smoke.billboard_mode = BaseMaterial3D.BILLBOARD_PARTICLES
	leaves.uv1_scale = Vector3(4.0, 2.0, 1.0)
	lantern.albedo_color = FLAME
	lantern.emission_enabled = true
	lantern.emission = FLAME
	lantern.set_meta(&"iris_block", "glowstone")
	brass.albedo_color = Color(0.95, 0.76, 0.33)
	brass.metallic = 1.0
	brass.roughness = 0.2
	brass.set_meta(&"iris_block", "gold_block")


## Creates a material with a procedural texture. [param get_texel] maps a UV to a colour.
static func _create_textured_material(color: Color, get_texel: Callable) -> StandardMaterial3D:
	var image := Image.create_empty(TEXTURE_SIZE, TEXTURE_SIZE, false, Image.FORMAT_RGBA8)
	for y in TEXTURE_SIZE:
		for x in TEXTURE_SIZE:
			image.set_pixel(x, y, get_texel.call(Vector2(x + 0.5, y + 0.5) / TEXTURE_SIZE))
	image.generate_mipmaps()
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	material.albedo_texture = ImageTexture.create_from_image(image)
	return material


static func _create_noise_material(color: Color, cell_counts: Vector2) -> StandardMaterial3D:
	return _create_textured_material(
		color,
		func(uv: Vector2) -> Color: return _make_grey(0.86 + 0.14 * _hash_cell(uv * cell_counts))
	)


static func _enable_triplanar(material: StandardMaterial3D) -> StandardMaterial3D:
	material.uv1_triplanar = true
	material.uv1_scale = Vector3(0.6, 0.6, 0.6)
	return material


static func _create_plant_material(
	block: String, color: Color, get_texel: Callable
) -> StandardMaterial3D:
	var material := _create_textured_material(color, get_texel)
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
	material.alpha_scissor_threshold = 0.4
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	material.set_meta(&"iris_block", block)
	return material


static func _create_translucent_material(block: String, color: Color) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	material.roughness = 0.05
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.set_meta(&"iris_block", block)
	return material


## Returns a hash from 0 to 1 of the integer cell that contains [param point].
static func _hash_cell(point: Vector2) -> float:
	return hash(Vector2i(point.floor())) % 256 / 255.0


static func _make_grey(level: float, is_opaque := true) -> Color:
	return Color(level, level, level, float(is_opaque))


static func _get_roof_tile_texel(uv: Vector2) -> Color:
	var point := uv * 6.0 + Vector2(0.5 * floorf(uv.y * 6.0), 0.0)
	return _make_grey(0.65 + 0.15 * _hash_cell(point.posmod(6.0)) + 0.2 * fmod(point.y, 1.0))


static func _get_leaf_texel(uv: Vector2) -> Color:
	var point := uv * 8.0 + Vector2(0.5 * floorf(uv.y * 8.0), 0.0)
	var shade := _hash_cell(point.posmod(8.0))
	return _make_grey(
		0.55 + 0.45 * shade, point.posmod(1.0).distance_to(Vector2(0.5, 0.5)) < 0.4 + 0.2 * shade
	)


static func _get_grass_texel(uv: Vector2) -> Color:
	var blade_coordinate := (uv.x - 0.5) / (1.0 - 0.35 * uv.y) * 9.0
	var tip := 0.05 + 0.5 * _hash_cell(Vector2(blade_coordinate, 0.0))
	var is_blade := (
		absf(fposmod(blade_coordinate, 1.0) - 0.5) < 0.6 * (uv.y - tip)
		and absf(blade_coordinate) < 4.0
	)
	return _make_grey(1.0 - 0.3 * uv.y, is_blade and uv.y < 0.97)


static func _get_flower_texel(uv: Vector2, petal_color: Color) -> Color:
	var center_distance := uv.distance_to(Vector2(0.5, 0.2))
	if center_distance < 0.13:
		return petal_color.darkened(0.5) if center_distance < 0.04 else petal_color
	return Color(GRASS, float(absf(uv.x - 0.5) < 0.025 and uv.y > 0.2 and uv.y < 0.97))


static func _get_smoke_texel(uv: Vector2) -> Color:
	return Color(1.0, 1.0, 1.0, smoothstep(0.5, 0.1, uv.distance_to(Vector2(0.5, 0.5))))
