@tool
extends Node
## The base class of the integration tests. A failed assertion logs an error, which fails the test.

const PACK_PATH := "res://shaderpacks/swap"
const PLAYER_DIRECTORY := "user://shaderpacks"
## The colours of the cube and the wall: with no pack, and with the pack under three option sets.
const GODOT_COLORS: Array[Color] = [Color(0.8, 0.2, 0.2), Color(0.4, 0.2, 0.8)]
const SWAPPED_COLORS: Array[Color] = [Color(0.2, 0.2, 0.8), Color(0.2, 0.8, 0.4)]
const HALVED_COLORS: Array[Color] = [Color(0.1, 0.1, 0.4), Color(0.1, 0.4, 0.2)]
const INVERTED_COLORS: Array[Color] = [Color(0.8, 0.8, 0.2), Color(0.8, 0.2, 0.6)]
## The colour of marker.png, which the pack draws in the bottom left corner.
const MARKER_COLOR := Color(1.0, 0.6, 0.0)
## The value of get_progress() at which the pipeline warm-up starts.
const WARMUP_PROGRESS := 0.6
const TIMEOUT_MSEC := 120_000

var arguments: PackedStringArray


func run() -> void:
	await wait_for_frames()


func assert_true(condition: bool, message: String) -> void:
	if not condition:
		push_error("assertion failed: " + message)


func assert_equal(actual: Variant, expected: Variant, description: String) -> void:
	assert_true(actual == expected, "%s: expected %s, got %s" % [description, expected, actual])


func wait_for_frames(frame_count: int = 1) -> void:
	for frame in frame_count:
		# With a render thread, frame_post_draw may still be pending for an earlier frame.
		await RenderingServer.frame_pre_draw
		await RenderingServer.frame_post_draw


func wait_until(condition: Callable, description: String) -> void:
	var deadline := Time.get_ticks_msec() + TIMEOUT_MSEC
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	if not condition.call():
		push_error("timeout after %d ms waiting for: %s" % [TIMEOUT_MSEC, description])


func add_renderer(pack_path: String) -> IrisRenderer:
	var renderer := IrisRenderer.new()
	renderer.pack_path = pack_path
	add_child(renderer)
	return renderer


## Waits until the current load has ended and one more frame is drawn. If [param previous_colors] is
## not empty, asserts those colours in every frame during the load.
func wait_for_load(renderer: IrisRenderer, previous_colors: Array[Color] = []) -> void:
	var deadline := Time.get_ticks_msec() + TIMEOUT_MSEC
	while Time.get_ticks_msec() < deadline:
		await RenderingServer.frame_pre_draw
		var is_loading := renderer.get_status() == "loading"
		await RenderingServer.frame_post_draw
		if not is_loading:
			return
		if not previous_colors.is_empty():
			assert_colors(previous_colors, "during a load")
	push_error("timeout after %d ms waiting for: the load to end" % TIMEOUT_MSEC)


## Resizes the viewport but not the window, which has a minimum size and whose resizing can crash
## even an empty project with a render thread. A viewport is at least 2 x 2, so 1 x 1 needs a 3D
## scale of 0.5.
func resize_viewport(size: Vector2i) -> void:
	var window := get_window()
	window.content_scale_mode = Window.CONTENT_SCALE_MODE_VIEWPORT
	window.content_scale_aspect = Window.CONTENT_SCALE_ASPECT_IGNORE
	window.content_scale_size = size
	window.scaling_3d_scale = 0.5 if size == Vector2i.ONE else 1.0


func write_file(path: String, text: String) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func copy_directory(source: String, destination: String) -> void:
	DirAccess.make_dir_recursive_absolute(destination)
	for file in DirAccess.get_files_at(source):
		DirAccess.copy_absolute(source.path_join(file), destination.path_join(file))
	for subdirectory in DirAccess.get_directories_at(source):
		copy_directory(source.path_join(subdirectory), destination.path_join(subdirectory))


## Asserts the cube and wall colours of the last frame, and the marker if a pack is expected. The
## cube's front face is centred, and its size is a fifth of the viewport height.
func assert_colors(colors: Array[Color], context: String) -> void:
	var image := get_viewport().get_texture().get_image()
	var center := Vector2(image.get_size()) / 2.0
	var cube_size := image.get_height() / 5.0
	for direction: Vector2 in [Vector2.LEFT, Vector2.RIGHT, Vector2.UP, Vector2.DOWN]:
		_assert_pixel(image, center + direction * cube_size * 0.3, colors[0], "the cube " + context)
		_assert_pixel(image, center + direction * cube_size * 0.7, colors[1], "the wall " + context)
	if colors != GODOT_COLORS:
		var corner := Vector2(0, image.get_height() - 1)
		_assert_pixel(image, corner, MARKER_COLOR, "the marker " + context)


func _assert_pixel(image: Image, pixel: Vector2, expected: Color, description: String) -> void:
	var actual := image.get_pixelv(pixel)
	var error := Vector3(actual.r - expected.r, actual.g - expected.g, actual.b - expected.b).abs()
	var message := "%s: expected %s, got %s" % [description, expected, actual]
	assert_true(error[error.max_axis_index()] < 1.5 / 255.0, message)
