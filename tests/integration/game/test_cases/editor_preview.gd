@tool
extends "../test_case.gd"
## The toolbar's toggle shows the pack in the editor's viewport, with gizmos, and leaves the scene
## unchanged.

## The cube covers more than this many of the sampled pixels.
const MIN_CUBE_PIXEL_COUNT := 100
const SAMPLE_SPACING := 4

var _viewport: SubViewport


func _ready() -> void:
	await get_tree().process_frame
	# The editor otherwise draws only after a change.
	OS.low_processor_usage_mode = false
	EditorInterface.set_main_screen_editor("3D")
	_viewport = EditorInterface.get_editor_viewport_3d()
	var original_scene := _serialize_scene()
	var toggle: Button = get_tree().root.find_child("IrisPreviewToggle", true, false)
	toggle.button_pressed = true
	await _wait_for_cube(SWAPPED_COLORS[0])
	assert_equal(_serialize_scene(), original_scene, "the scene during the preview")

	var unselected_count := _count_pixels(SWAPPED_COLORS[0])
	EditorInterface.get_selection().add_node($Cube)
	await wait_until(
		func() -> bool: return _count_pixels(SWAPPED_COLORS[0]) < unselected_count - 10,
		"the transform gizmo to cover part of the cube"
	)
	$Renderer.options = {"GAIN": 0.5}
	await _wait_for_cube(HALVED_COLORS[0])
	$Cube.hide()
	await wait_until(func() -> bool: return _count_pixels(HALVED_COLORS[0]) == 0, "no cube")
	$Cube.show()
	$Renderer.options = {}

	EditorInterface.get_selection().clear()
	EditorInterface.inspect_object(null)
	toggle.button_pressed = false
	await wait_until(func() -> bool: return not _viewport.has_node("IrisPreview"), "no preview")
	await wait_for_frames(2)
	var center := _viewport.get_texture().get_image().get_pixelv(_viewport.size * 9 / 20)
	assert_true(center.r > 2.0 * center.b, "Godot draws the red cube again, not %s" % center)
	assert_equal(_serialize_scene(), original_scene, "the scene after the preview")
	print("@done")
	get_tree().quit()


func _wait_for_cube(color: Color) -> void:
	await wait_until(
		func() -> bool: return _count_pixels(color) > MIN_CUBE_PIXEL_COUNT, "a cube in %s" % color
	)


func _count_pixels(color: Color) -> int:
	var image := _viewport.get_texture().get_image()
	var count := 0
	for y in range(0, image.get_height(), SAMPLE_SPACING):
		for x in range(0, image.get_width(), SAMPLE_SPACING):
			var error := image.get_pixel(x, y) - color
			count += int(Vector3(error.r, error.g, error.b).length() < 2.0 / 255.0)
	return count


func _serialize_scene() -> String:
	var scene := PackedScene.new()
	scene.pack(self)
	var state := scene.get_state()
	var lines := PackedStringArray()
	for node_index in state.get_node_count():
		lines.append(state.get_node_name(node_index))
		for index in state.get_node_property_count(node_index):
			var property_name := state.get_node_property_name(node_index, index)
			lines.append(
				"%s=%s" % [property_name, state.get_node_property_value(node_index, index)]
			)
	return "\n".join(lines)
