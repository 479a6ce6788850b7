extends "../test_case.gd"
## A player switches packs and sets options in the menu, with the game paused.

const PLAYER_PACK_PATH := PLAYER_DIRECTORY + "/player"
const SETTINGS_PATH := PLAYER_DIRECTORY + "/player.txt"

var _menu := IrisPackMenu.new()


func run() -> void:
	copy_directory(PACK_PATH, PLAYER_PACK_PATH)
	var renderer := add_renderer("")
	renderer.remember_pack = true
	# Keeps the menu outside the viewport, whose pixels are asserted.
	_menu.position.x = 1000.0
	add_child(_menu)
	get_tree().paused = true
	await wait_for_frames(2)
	var pack_list: ItemList = _find_control("Packs")
	var pack_names := range(pack_list.item_count).map(pack_list.get_item_text)
	assert_equal(pack_names, ["No pack", "default", "swap", "player"], "the list")

	pack_list.item_clicked.emit(3, Vector2.ZERO, MOUSE_BUTTON_LEFT)
	await wait_for_frames()
	assert_equal(_find_control("Progress").modulate.a, 1.0, "the opacity of the progress bar")
	await _assert_transition(renderer, GODOT_COLORS, SWAPPED_COLORS)
	assert_equal(_find_control("Progress").modulate.a, 0.0, "the opacity of the progress bar")
	assert_equal(
		_find_control("INVERT").text, "[b]Invert[/b]", "a label with markup and a colour code"
	)
	assert_equal(_find_control("Profile").text, "Full", "the profile")
	_find_control("INVERT").mouse_entered.emit()
	assert_equal(_find_control("Comment").text, "Makes a negative.", "the comment")

	_find_control("INVERT").button_pressed = true
	await _assert_transition(renderer, SWAPPED_COLORS, INVERTED_COLORS)
	assert_equal(_read_saved_settings(), "INVERT=true\n", "the saved file")
	assert_equal(_find_control("Profile").text, "Custom", "the profile")

	_find_control("Profile").item_selected.emit(1)
	await _assert_transition(renderer, INVERTED_COLORS, HALVED_COLORS)
	assert_equal(_read_saved_settings(), "GAIN=0.5\n", "the saved file")
	assert_true(
		not _find_control("INVERT").button_pressed, "selecting a profile updates the toggle"
	)

	_find_control("MORE").pressed.emit()
	await wait_for_frames()
	assert_equal(
		_find_control("GAIN").get_parent().get_node("Label").text,
		"Gain: 0.5x",
		"the slider's label"
	)
	assert_equal(_find_control("MARKER_SIZE").get_item_text(1), "Large", "a value's label")
	_find_control("BROKEN").button_pressed = true
	await _assert_transition(renderer, HALVED_COLORS, HALVED_COLORS)
	assert_true(
		_find_control("Status").text.contains("shaders/final.fsh:12"), "the menu shows the error"
	)
	assert_true(_find_control("Status").text.contains("press Reset"), "the menu gives advice")
	assert_equal(_read_saved_settings(), "GAIN=0.5\n", "the saved file after a failed load")

	_find_control("Reset").pressed.emit()
	await _assert_transition(renderer, HALVED_COLORS, SWAPPED_COLORS)
	assert_equal(_read_saved_settings(), "", "the saved file after a reset")
	_find_control("GAIN").value = 1.0
	await _assert_transition(renderer, SWAPPED_COLORS, HALVED_COLORS)
	_find_control("Back").pressed.emit()
	await wait_for_frames()
	assert_equal(_find_control("Profile").text, "Dim", "the profile")

	pack_list.item_activated.emit(2)
	await _assert_transition(renderer, HALVED_COLORS, SWAPPED_COLORS)
	pack_list.item_activated.emit(0)
	await _assert_transition(renderer, SWAPPED_COLORS, GODOT_COLORS)
	pack_list.item_activated.emit(3)
	await _assert_transition(renderer, GODOT_COLORS, HALVED_COLORS)
	assert_true(
		not renderer.choose_option("GAIN", "1.0); discard; //"),
		"a value outside the option's list is rejected"
	)
	var directory := DirAccess.open(PLAYER_DIRECTORY)
	directory.include_hidden = true
	assert_equal(
		directory.get_files(),
		PackedStringArray(["last-pack", "player.txt"]),
		"the files in the player directory"
	)


func _assert_transition(
	renderer: IrisRenderer, previous_colors: Array[Color], expected_colors: Array[Color]
) -> void:
	await wait_for_load(renderer, previous_colors)
	await wait_for_frames()
	assert_colors(expected_colors, "after a menu selection")


func _find_control(control_name: String) -> Control:
	return _menu.find_child(control_name, true, false)


func _read_saved_settings() -> String:
	return FileAccess.get_file_as_string(SETTINGS_PATH)
