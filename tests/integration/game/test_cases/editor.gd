@tool
extends "../test_case.gd"
## In the editor, a pack's options are properties and the inspector edits a node's iris_* metadata.

const GAIN_PROPERTY := "pack_options/More/Gain"


func _ready() -> void:
	var renderer: IrisRenderer = get_node("Renderer")
	await wait_until(
		func() -> bool: return renderer.get(GAIN_PROPERTY) != null, "the option properties"
	)
	assert_equal(renderer.get_child_count(true), 0, "the renderer's child count in the editor")
	assert_equal(renderer.get(GAIN_PROPERTY), 2, "the index of the default value")
	renderer.set(GAIN_PROPERTY, 1)
	renderer.set("pack_options/[b]Invert[ b]", true)
	assert_equal(renderer.options, {"GAIN": "0.5", "INVERT": true}, "the options")
	renderer.set(GAIN_PROPERTY, renderer.property_get_revert(GAIN_PROPERTY))
	assert_equal(renderer.options, {"INVERT": true}, "the options after a revert")
	var saved := PackedScene.new()
	saved.pack(self)
	assert_equal(saved.get_state().get_node_property_count(1), 2, "the number of stored properties")

	for invalid_case: Array in [
		["options", {"BROKEN": true}, "shaders/final.fsh:12"],
		["options", {"GAIN": 7}, "no setting GAIN=7"],
		["uniforms", {"wetnes": 1.0}, 'did you mean "wetness"'],
		["pack_path", "/elsewhere/pack", "Move it into res://shaderpacks"],
		["pack_path", "", "Choose one in Pack Path"],
	]:
		renderer.set(invalid_case[0], invalid_case[1])
		await wait_until(
			func() -> bool: return renderer.get_status() != "loading", "the load to end"
		)
		assert_true(
			"".join(renderer.get_warnings()).contains(invalid_case[2]),
			"a warning contains " + invalid_case[2]
		)

	await _test_metadata_inspector()
	print("@done")
	get_tree().quit()


func _test_metadata_inspector() -> void:
	EditorInterface.inspect_object(self)
	await wait_until(
		func() -> bool: return _find_inspector_control("Role") != null,
		"the inspector's role control"
	)
	_find_inspector_control("Role").item_selected.emit(3)
	assert_equal(get_meta("iris_role", ""), "hand", "the role")
	_find_inspector_control("Block").text = " water "
	_find_inspector_control("Block").editing_toggled.emit(false)
	assert_equal(get_meta("iris_block", ""), "water", "the block")
	var undo_manager := EditorInterface.get_editor_undo_redo()
	var undo_history := undo_manager.get_history_undo_redo(undo_manager.get_object_history_id(self))
	undo_history.undo()
	undo_history.undo()
	assert_true(
		not has_meta("iris_role") and not has_meta("iris_block"), "undo removes the metadata"
	)


func _find_inspector_control(label: String) -> Control:
	return EditorInterface.get_inspector().find_child("Iris" + label, true, false)
