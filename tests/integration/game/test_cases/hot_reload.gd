extends "../test_case.gd"
## A pack reloads when it is edited on disk, also after an edit that made it invalid.

const PLAYER_PACK_PATH := PLAYER_DIRECTORY + "/player"
const SETTINGS_PATH := PLAYER_PACK_PATH + "/shaders/lib/settings.glsl"


func run() -> void:
	copy_directory(PACK_PATH, PLAYER_PACK_PATH)
	var original := FileAccess.get_file_as_string(SETTINGS_PATH)
	var renderer := add_renderer(PLAYER_PACK_PATH)
	renderer.uniforms["rainStrenght"] = 1.0
	await wait_for_load(renderer, GODOT_COLORS)
	var overlay := IrisDebugOverlay.new()
	overlay.position.x = 1000.0
	add_child(overlay)
	var error_label: Label = overlay.find_child("Error", true, false)

	write_file(SETTINGS_PATH, '#include "missing.glsl"\n')
	await wait_until(func() -> bool: return renderer.get_status() == "failed", "the reload to fail")
	await wait_for_frames()
	assert_colors(SWAPPED_COLORS, "after an invalid edit")
	await wait_until(func() -> bool: return error_label.visible, "the overlay to show the error")
	assert_true(error_label.text.contains("settings.glsl:1"), "the overlay names the line")

	write_file(SETTINGS_PATH, original.replace("GAIN 1.0", "GAIN 0.5"))
	await wait_until(
		func() -> bool: return renderer.get_status() == "running", "the reload to succeed"
	)
	await wait_for_frames()
	assert_colors(HALVED_COLORS, "after a valid edit")
	await wait_until(
		func() -> bool: return not error_label.visible, "the overlay to hide the error"
	)

	renderer.pack_loaded.connect(
		assert_true.bind(false, "a file outside shaders/ causes no reload")
	)
	write_file(PLAYER_PACK_PATH + "/notes.txt", "")
	await get_tree().create_timer(1.2).timeout
