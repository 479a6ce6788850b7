extends "view_test_case.gd"
## The base class of the tests whose expected images are Godot's own.
##
## A scenario is a coroutine that changes [member view] and calls [method capture] after each
## change. It runs twice, in separate worlds: with no pack, and then with the pack "albedo". Each
## method whose name starts with [code]_compare_[/code] is a scenario.

enum Comparison {
	## The pack draws Godot's colours, with rotated channels.
	OPAQUE,
	## A pack blends sRGB values, and Godot linear ones. So if each channel of each material is 0 or
	## 1, the pack's output equals Godot's linear output.
	BLENDED,
	## The same number of pixels is drawn. The pattern of a dither may differ.
	COVERAGE,
	## The images are equal, because the pack does not draw this viewport.
	IDENTICAL,
}

## The number of frames without a change that follow each capture. The image must stay the same,
## and the next change then applies to a node that is no longer new.
const IDLE_FRAME_COUNT := 12
## Near white, one 8-bit sRGB step is more than two linear steps.
const BLENDED_TOLERANCE := 2
## The fraction by which the pixel counts of two dither patterns may differ.
const COVERAGE_TOLERANCE := 0.03

## A scenario sets these before a capture. They are reset before each run.
var comparison := Comparison.OPAQUE
var captured_viewport: Viewport

var _reference_view := TestView.new()
var _reference_images: Array[Image] = []
var _capture_count := 0
var _uses_force_draw := false


func set_up() -> void:
	add_child(_reference_view)


func run_test(method_name: String) -> void:
	if method_name.begins_with("_compare_"):
		await use_pack("albedo")
		await compare_with_godot(Callable(self, method_name))
	else:
		await super(method_name)


## Runs [param scenario] with no pack and with the current pack. With [param uses_force_draw],
## each capture but the first draws with force_draw(), without returning to the main loop.
func compare_with_godot(scenario: Callable, uses_force_draw := false) -> void:
	_uses_force_draw = uses_force_draw
	_reference_images.clear()
	for scenario_view: TestView in [_reference_view, view]:
		view = scenario_view
		comparison = Comparison.OPAQUE
		captured_viewport = view
		_capture_count = 0
		await scenario.call()
		view.reset()
	assert_true(_capture_count > 0, "the scenario captures an image")


## Draws [param frame_count] frames and compares the last one. So that the comparison can fail,
## Godot's image must differ from that of the previous capture, or at first from an empty image.
func capture(description: String, frame_count: int = 1) -> void:
	await _capture(description, frame_count, true)


## Like [method capture], for a step that must not change the image.
func capture_unchanged(description: String) -> void:
	await _capture(description, 1, false)


## Waits until the pack draws a tessellated copy of the only mesh, a quad of at least 4 x 4 m.
func wait_for_tessellation() -> void:
	if view != _reference_view:
		await wait_for_range(_read_triangle_count, 18, INF, "the triangle count")


func _read_triangle_count() -> int:
	var direct_count: Variant = view.renderer.get_gbuffers().report().triangles
	if direct_count != null:
		return direct_count
	return RenderingServer.get_rendering_info(
		RenderingServer.RENDERING_INFO_TOTAL_PRIMITIVES_IN_FRAME
	)


func _capture(description: String, frame_count: int, expects_change: bool) -> void:
	if _uses_force_draw and _capture_count > 0:
		description += ", with force_draw()"
		# Godot sends transforms to the RenderingServer only at the end of the process step.
		view.propagate_call("force_update_transform")
		for frame in frame_count:
			RenderingServer.force_draw(false)
	else:
		await draw_frames(frame_count)
	if view == _reference_view:
		_record_reference_image(description, expects_change)
	elif _assert_reference_image(description):
		await draw_frames(IDLE_FRAME_COUNT)
		_assert_reference_image("%s, %d frames later" % [description, IDLE_FRAME_COUNT])
	else:
		await draw_frames(IDLE_FRAME_COUNT)
	_capture_count += 1


func _record_reference_image(description: String, expects_change: bool) -> void:
	var image := captured_viewport.get_texture().get_image()
	var has_changed := _count_drawn_pixels(image) > 0
	if not _reference_images.is_empty():
		has_changed = image.get_data() != _reference_images.back().get_data()
	assert_equal(has_changed, expects_change, description + ": whether Godot's own image changes")
	_reference_images.append(image)


## Returns whether the last frame matches the reference image of the current capture.
func _assert_reference_image(description: String) -> bool:
	var reference := _reference_images[_capture_count]
	var image := captured_viewport.get_texture().get_image()
	var mismatch := (
		_find_coverage_mismatch(image, reference)
		if comparison == Comparison.COVERAGE
		else _find_pixel_mismatch(image, reference)
	)
	assert_true(mismatch.is_empty(), "%s: %s" % [description, mismatch])
	return mismatch.is_empty()


func _find_coverage_mismatch(image: Image, reference: Image) -> String:
	var expected := _count_drawn_pixels(reference)
	var actual := _count_drawn_pixels(image)
	if absi(actual - expected) <= expected * COVERAGE_TOLERANCE:
		return ""
	return "expected %d drawn pixels, got %d" % [expected, actual]


func _find_pixel_mismatch(image: Image, reference: Image) -> String:
	var tolerance: int = {
		Comparison.OPAQUE: COLOR_TOLERANCE,
		Comparison.BLENDED: BLENDED_TOLERANCE,
		Comparison.IDENTICAL: 0,
	}[comparison]
	var mismatch_count := 0
	var largest_difference := tolerance
	var example := ""
	for y in image.get_height():
		for x in image.get_width():
			var expected := _get_expected_color(reference.get_pixel(x, y))
			var actual := image.get_pixel(x, y)
			var difference := 0 if actual == expected else get_color_difference(actual, expected)
			if difference > tolerance:
				mismatch_count += 1
			if difference > largest_difference:
				largest_difference = difference
				example = (
					"at (%d, %d) expected #%s, got #%s"
					% [x, y, expected.to_html(), actual.to_html()]
				)
	return "" if mismatch_count == 0 else "%d pixels differ; %s" % [mismatch_count, example]


func _get_expected_color(reference_color: Color) -> Color:
	match comparison:
		Comparison.OPAQUE:
			return rotate_channels(reference_color)
		Comparison.BLENDED:
			return rotate_channels(reference_color.srgb_to_linear())
	return reference_color


func _count_drawn_pixels(image: Image) -> int:
	var pixel_count := 0
	for y in image.get_height():
		for x in image.get_width():
			if image.get_pixel(x, y).v > 0.0:
				pixel_count += 1
	return pixel_count
