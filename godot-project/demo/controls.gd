extends MarginContainer
## The demo's toolbar of time and weather controls, with the pack menu and debug overlay below it.

const MARGIN := 12
const TICKS_PER_DAY := 24000.0
## A day lasts 2 minutes at this rate, and 20 minutes in Minecraft.
const TICKS_PER_SECOND := 200.0
const HELP_TEXT := "Right mouse: look   WASD, E, Q: fly   F1: hide"

var _renderer: IrisRenderer
var _toolbar := HFlowContainer.new()
var _time_slider: HSlider
var _advance_time_toggle := CheckBox.new()


func _init(renderer: IrisRenderer) -> void:
	_renderer = renderer
	set_anchors_preset(Control.PRESET_FULL_RECT)
	for side: String in ["left", "top", "right", "bottom"]:
		add_theme_constant_override("margin_" + side, MARGIN)
	var rows := VBoxContainer.new()
	var panels := HBoxContainer.new()
	var toolbar_panel := PanelContainer.new()
	add_child(rows)
	rows.add_child(toolbar_panel)
	rows.add_child(panels)
	toolbar_panel.add_child(_toolbar)
	var padded_style: StyleBox = toolbar_panel.get_theme_stylebox("panel").duplicate()
	padded_style.set_content_margin_all(MARGIN / 2.0)
	toolbar_panel.add_theme_stylebox_override("panel", padded_style)
	panels.size_flags_vertical = Control.SIZE_EXPAND_FILL
	for container: Control in [self, rows, panels]:
		container.mouse_filter = Control.MOUSE_FILTER_IGNORE
	_toolbar.add_theme_constant_override("h_separation", MARGIN)

	var menu := IrisPackMenu.new()
	menu.custom_minimum_size.x = 800.0
	var overlay := IrisDebugOverlay.new()
	overlay.size_flags_horizontal = Control.SIZE_EXPAND | Control.SIZE_SHRINK_END
	overlay.size_flags_vertical = Control.SIZE_SHRINK_BEGIN
	overlay.theme = Theme.new()
	overlay.theme.default_font_size = 12
	_add_panel("Packs", menu, panels)
	_add_panel("Debug", overlay, panels)

	_time_slider = _add_slider("Time", &"time", TICKS_PER_DAY)
	_advance_time_toggle.text = "Runs"
	_toolbar.add_child(_advance_time_toggle)
	_add_slider("Rain", &"rain", 1.0)
	_add_slider("Thunder", &"thunder", 1.0)
	_add_label(HELP_TEXT)


func _process(delta: float) -> void:
	if _advance_time_toggle.button_pressed:
		var time := _renderer.time + delta * TICKS_PER_SECOND
		_renderer.day += floori(time / TICKS_PER_DAY)
		_renderer.time = fposmod(time, TICKS_PER_DAY)
		_time_slider.set_value_no_signal(_renderer.time)


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo() and (event as InputEventKey).keycode == KEY_F1:
		visible = not visible


func _add_panel(title: String, panel: Control, parent: Control) -> void:
	var button := Button.new()
	button.name = title
	button.text = title
	button.toggle_mode = true
	button.toggled.connect(panel.set_visible)
	_toolbar.add_child(button)
	panel.hide()
	parent.add_child(panel)


func _add_slider(title: String, property: StringName, max_value: float) -> HSlider:
	_add_label(title)
	var slider := HSlider.new()
	slider.max_value = max_value
	slider.step = max_value / 1000.0
	slider.value = _renderer.get(property)
	slider.custom_minimum_size.x = 120.0
	slider.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	slider.value_changed.connect(func(value: float) -> void: _renderer.set(property, value))
	_toolbar.add_child(slider)
	return slider


func _add_label(text: String) -> void:
	var label := Label.new()
	label.text = text
	_toolbar.add_child(label)
