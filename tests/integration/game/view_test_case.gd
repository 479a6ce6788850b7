extends "test_case.gd"
## The base class of the tests that render scenes in a small viewport with a pack in test_packs.
##
## Runs each method whose name starts with one of [constant TEST_PREFIXES], in an empty
## [member view]. If there are arguments, runs only the methods whose names contain one of them.

## The columns that the pack "lighting" writes to colortex1.
enum Uniform {
	SHADOW_LIGHT_DIRECTION,
	SUN_DIRECTION_FROM_ANGLE,
	SUN_DIRECTION_FROM_TIME,
	SUN_ANGLE,
	EYE_BRIGHTNESS,
	IS_EYE_IN_WATER,
	EYE_ALTITUDE,
	FAR,
	PROJECTION_FAR_PLANE,
}

const Factory := preload("scene_factory.gd")
const TestView := preload("test_view.gd")

const TEST_PREFIXES: Array[String] = ["_test_", "_compare_"]
const CENTER := TestView.CENTER
const ORANGE := Factory.ORANGE
const TEAL := Factory.TEAL
const VIOLET := Factory.VIOLET
## The colours of the programs of the pack "programs".
const SOLID_COLOR := Color.RED
const CUTOUT_COLOR := Color.GREEN
const WATER_COLOR := Color.BLUE
const ENTITY_COLOR := Color.YELLOW
const HAND_COLOR := Color.MAGENTA
## The colours of the pack "shadows".
const LIT_COLOR := Color.GREEN
const SHADOW_COLOR := Color.RED
## One 8-bit step, for the rounding of a conversion between sRGB and linear values.
const COLOR_TOLERANCE := 1
## The timeout for a result that a worker thread computes.
const WORKER_TIMEOUT_MSEC := 20_000

## The view that the helpers use.
var view := TestView.new()

var _test_name := ""


func run() -> void:
	# The main scene would add to the draw statistics and to the time of each frame.
	get_viewport().disable_3d = true
	add_child(view)
	await get_tree().process_frame
	set_up()
	var test_count := 0
	for method: Dictionary in get_script().get_script_method_list():
		if _is_selected(method.name):
			_test_name = method.name
			view.reset()
			await run_test(method.name)
			test_count += 1
	assert_true(test_count > 0, "the arguments %s select a test" % arguments)


## Runs once, before the first test.
func set_up() -> void:
	pass


func run_test(method_name: String) -> void:
	await call(method_name)


func assert_true(condition: bool, message: String) -> void:
	super(condition, "%s: %s" % [_test_name, message])


func assert_in_range(actual: float, minimum: float, maximum: float, description: String) -> void:
	var message := "%s: expected %s to %s, got %s" % [description, minimum, maximum, actual]
	assert_true(actual >= minimum and actual <= maximum, message)


## Draws one frame, and asserts its colour at the projection of [param position].
func assert_next_color(expected: Color, description: String, position := CENTER) -> void:
	await draw_frames()
	assert_color(expected, description, position)


func assert_color(expected: Color, description: String, position := CENTER) -> void:
	var actual := view.read_color(position)
	var message := "%s: expected #%s, got #%s" % [description, expected.to_html(), actual.to_html()]
	assert_true(get_color_difference(actual, expected) <= COLOR_TOLERANCE, message)


## Draws frames until [param read_value] returns a value in the range, and fails after a timeout.
func wait_for_range(
	read_value: Callable, minimum: float, maximum: float, description: String
) -> void:
	var deadline := Time.get_ticks_msec() + WORKER_TIMEOUT_MSEC
	var value := NAN
	while not (value >= minimum and value <= maximum) and Time.get_ticks_msec() < deadline:
		await draw_frames()
		value = read_value.call()
	assert_in_range(value, minimum, maximum, description)


## Returns in the process step after the last frame, which is where a game changes its scene.
func draw_frames(frame_count: int = 1) -> void:
	await wait_for_frames(frame_count)
	await get_tree().process_frame


## Runs the pack [param pack_name] in the view. A renderer that already runs it is kept.
func use_pack(pack_name: String, options: Dictionary = {}) -> void:
	var pack_path := "res://test_packs/" + pack_name
	if view.renderer != null:
		if view.renderer.pack_path == pack_path and view.renderer.options == options:
			return
		remove_renderer()
	view.renderer = IrisRenderer.new()
	view.renderer.load_in_background = false
	view.renderer.pack_path = pack_path
	view.renderer.options = options
	view.add_child(view.renderer)
	await draw_frames()
	assert_equal(view.renderer.get_status(), "running", "the status of the pack " + pack_name)


func remove_renderer() -> void:
	if view.renderer != null:
		view.renderer.free()
		view.renderer = null


## Returns a value of the last frame of the pack "lighting". A scalar is in each component.
func read_uniform(uniform: Uniform) -> Vector3:
	# A composite program writes the alternate side of a buffer.
	var texel := view.renderer.read_buffer("colortex1.alt").get_pixel(uniform, 0)
	return Vector3(texel.r, texel.g, texel.b)


## Returns the block light at [param position] under the pack "lighting", from 0 to 1.
func read_block_light(position := CENTER) -> float:
	return _read_light_levels(position).x


## Returns the sky light at [param position] under the pack "lighting", from 0 to 1.
func read_sky_light(position := CENTER) -> float:
	return _read_light_levels(position).y


## Returns the largest difference between the channels of two colours, in 8-bit steps.
static func get_color_difference(first: Color, second: Color) -> int:
	return maxi(
		maxi(absi(first.r8 - second.r8), absi(first.g8 - second.g8)),
		maxi(absi(first.b8 - second.b8), absi(first.a8 - second.a8))
	)


## Returns the output of the pack "albedo" for a surface of the colour [param color].
static func rotate_channels(color: Color) -> Color:
	return Color(color.g, color.b, color.r, color.a)


## Returns NaN, which is in no range, if the pack has drawn no surface at [param position].
func _read_light_levels(position: Vector3) -> Vector2:
	var color := view.read_color(position)
	return Vector2(color.r, color.g) if color.b == 1.0 else Vector2(NAN, NAN)


func _is_selected(method_name: String) -> bool:
	var has_prefix := func(prefix: String) -> bool: return method_name.begins_with(prefix)
	var has_substring := func(text: String) -> bool: return method_name.contains(text)
	var matches_arguments := arguments.is_empty() or Array(arguments).any(has_substring)
	return TEST_PREFIXES.any(has_prefix) and matches_arguments
