extends "../test_case.gd"
## A player operates the menu with a gamepad alone, and then with a keyboard alone.

const GAMEPAD := {
	up = JOY_BUTTON_DPAD_UP,
	down = JOY_BUTTON_DPAD_DOWN,
	left = JOY_BUTTON_DPAD_LEFT,
	right = JOY_BUTTON_DPAD_RIGHT,
	accept = JOY_BUTTON_A,
	cancel = JOY_BUTTON_B,
}
const KEYBOARD := {
	up = KEY_UP,
	down = KEY_DOWN,
	left = KEY_LEFT,
	right = KEY_RIGHT,
	accept = KEY_ENTER,
	cancel = KEY_ESCAPE
}

var _buttons: Dictionary
var _events: Array[String]


func run() -> void:
	for buttons: Dictionary in [GAMEPAD, KEYBOARD]:
		_buttons = buttons
		await _test_navigation()
	await _test_interrupted_load()


func _test_navigation() -> void:
	var renderer := add_renderer("")
	renderer.remember_options = false
	var opener := Button.new()
	opener.position.y = -100.0
	add_child(opener)
	opener.grab_focus()
	var menu := _add_menu()
	await wait_for_frames(2)
	assert_equal(_get_focus_name(), "Packs", "the focus after the menu is shown")

	await _press_buttons(["down", "down"])
	assert_equal(renderer.get_status(), "none", "the status after moving through the list")
	await _press_buttons(["accept"])
	await wait_for_load(renderer)
	await wait_for_frames(2)
	assert_equal(renderer.report().pack, "swap", "the pack")

	await _move_focus("right", "Profile")
	await _move_focus("down", "MORE")
	await _press_buttons(["accept"])
	assert_equal(_get_focus_name(), "GAIN", "the focus on a new screen")
	await _press_buttons(["left"])
	assert_equal(renderer.get_option("GAIN"), "0.5", "the slider's option")
	await _press_buttons(["cancel"])
	assert_equal(_get_focus_name(), "MORE", "the focus after leaving a screen")
	await _press_buttons(["cancel"])
	await wait_for_frames()
	assert_true(opener.has_focus(), "the hidden menu returns the focus")
	assert_equal(InputMap.action_get_events("ui_cancel").size(), 1, "the events of ui_cancel")
	var expected := ["pack " + PACK_PATH, "screen MORE", "GAIN=0.5", "screen ", "close"]
	assert_equal(_events, expected, "the signals")
	for node: Node in [menu, opener, renderer]:
		node.free()


## A choice that breaks the pack is saved before its load ends. The next renderer reverts it.
func _test_interrupted_load() -> void:
	var renderer := add_renderer(PACK_PATH)
	await wait_for_load(renderer)
	renderer.choose_option("GAIN", 0.5)
	renderer.choose_pack("")
	renderer.pack_path = PACK_PATH
	await wait_for_load(renderer)
	renderer.choose_option("BROKEN", true)
	renderer.free()
	renderer = add_renderer(PACK_PATH)
	await wait_for_load(renderer)
	await wait_for_frames()
	assert_colors(HALVED_COLORS, "with the last choices that worked")


func _add_menu() -> IrisPackMenu:
	var menu := IrisPackMenu.new()
	_events = []
	menu.pack_chosen.connect(func(path: String) -> void: _events.append("pack " + path))
	menu.screen_changed.connect(func(screen: String) -> void: _events.append("screen " + screen))
	menu.option_chosen.connect(
		func(option: String, value: String) -> void: _events.append(option + "=" + value)
	)
	menu.close_requested.connect(func() -> void: _events.append("close"))
	menu.close_requested.connect(menu.hide)
	add_child(menu)
	return menu


func _move_focus(direction: String, control_name: String) -> void:
	await _press_buttons([direction])
	assert_equal(_get_focus_name(), control_name, "the focus after " + direction)


func _press_buttons(names: Array[String]) -> void:
	for button_name in names:
		for is_pressed: bool in [true, false]:
			var is_gamepad := _buttons == GAMEPAD
			var event: InputEvent = InputEventKey.new()
			if is_gamepad:
				event = InputEventJoypadButton.new()
			event.set("button_index" if is_gamepad else "keycode", _buttons[button_name])
			event.set("pressed", is_pressed)
			Input.parse_input_event(event)
			await wait_for_frames(2)


func _get_focus_name() -> String:
	var control := get_viewport().gui_get_focus_owner()
	return str(control.name) if control else ""
